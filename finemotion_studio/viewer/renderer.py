"""Scenes to pictures, off screen.

Widgets paint the pictures, so they can be docked and drawn over like any others, and thumbnails
come from the same code.
"""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import (
    QColor,
    QImage,
    QMatrix4x4,
    QOffscreenSurface,
    QOpenGLContext,
    QVector3D,
    QVector4D,
)
from PySide6.QtOpenGL import (
    QOpenGLBuffer,
    QOpenGLFramebufferObject,
    QOpenGLFramebufferObjectFormat,
    QOpenGLShader,
    QOpenGLShaderProgram,
)
from shiboken6 import VoidPtr

from engine.motion.mesh import Mesh
from finemotion_studio.viewer.camera import Camera

BACKGROUND = "#2a2d34"
# OpenGL's constants, which Qt does not export.
_LINES, _TRIANGLES, _FLOAT, _UNSIGNED_INT, _RENDERER = 0x1, 0x4, 0x1406, 0x1405, 0x1F01
_BLEND, _CULL_FACE, _DEPTH_TEST, _STENCIL_TEST = 0xBE2, 0xB44, 0xB71, 0xB90
_ALL_BUFFERS, _SRC_ALPHA, _ONE_MINUS_SRC_ALPHA = 0x4500, 0x302, 0x303
_EQUAL, _LEQUAL, _KEEP, _INCR = 0x202, 0x203, 0x1E00, 0x1E02

# Light comes from over the viewer's shoulder, so no view is in the dark.
_VERTEX = """#version 120
attribute vec3 position, normal, colour;
uniform mat4 matrix;
uniform vec3 light, eye;
uniform vec4 tint;
uniform float lit, opacity;
varying vec4 shade;
void main() {
    vec3 n = normalize(normal);
    float key = max(dot(n, light), 0.0), rim = pow(1.0 - abs(dot(n, eye)), 3.0);
    float gloss = pow(max(dot(n, normalize(light + eye)), 0.0), 14.0);
    vec3 paint = mix(colour, tint.rgb, tint.a);
    vec3 bright = paint * (0.36 + 0.1 * n.y + 0.58 * key) + 0.1 * gloss + 0.12 * rim;
    shade = vec4(mix(paint, bright, lit), opacity);
    gl_Position = matrix * vec4(position, 1.0);
}"""
_FRAGMENT = """#version 120
varying vec4 shade;
void main() { gl_FragColor = shade; }"""
_TO_FLOOR = np.array([[1, -0.3, 0, 0], [0, 0, 0, 0], [0, -0.22, 1, 0], [0, 0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Figure:
    mesh: Mesh
    skinning: np.ndarray  # [joints, 3, 4]
    opacity: float = 1.0  # only a solid figure casts a shadow
    tint: str = ""


@dataclass(frozen=True, eq=False)
class Paint:
    """Flat colour on the floor."""

    positions: np.ndarray  # [vertices, 3]
    corners: np.ndarray  # [shapes, 3] for triangles, or [shapes, 2] for hairlines
    colours: np.ndarray  # [vertices, 3]


@dataclass
class Scene:
    camera: Camera
    paint: list[Paint] = field(default_factory=list)  # in the order of painting
    figures: list[Figure] = field(default_factory=list)


class Renderer:
    def __init__(
        self, context: QOpenGLContext, surface: QOffscreenSurface, program: QOpenGLShaderProgram
    ) -> None:
        self._context, self._surface, self._program = context, surface, program
        self._gl = context.functions()
        self.name = str(self._gl.glGetString(_RENDERER))
        self._in_software = bool(
            re.search("llvmpipe|softpipe|swiftshader|software", self.name, re.I)
        )
        self._target = lru_cache(4)(self._new_target)
        self._vertices, self._indices = (
            QOpenGLBuffer(),
            QOpenGLBuffer(QOpenGLBuffer.Type.IndexBuffer),
        )
        for buffer in (self._vertices, self._indices):
            buffer.create()
            buffer.setUsagePattern(QOpenGLBuffer.UsagePattern.StreamDraw)

    @staticmethod
    def _new_target(width: int, height: int, samples: int) -> QOpenGLFramebufferObject:
        layout = QOpenGLFramebufferObjectFormat()
        layout.setAttachment(QOpenGLFramebufferObject.Attachment.CombinedDepthStencil)
        layout.setSamples(samples)
        return QOpenGLFramebufferObject(width, height, layout)

    def render(self, scene: Scene, size: QSize, moving: bool = False) -> QImage:
        """In software, smooth edges cost four times as much, so only stills get them."""
        self._context.makeCurrent(self._surface)
        gl, program = self._gl, self._program
        target = self._target(size.width(), size.height(), 0 if moving and self._in_software else 4)
        target.bind()
        gl.glViewport(0, 0, size.width(), size.height())
        gl.glClearColor(*QColor(BACKGROUND).getRgbF())  # type: ignore[misc]
        gl.glClear(_ALL_BUFFERS)
        gl.glBlendFuncSeparate(_SRC_ALPHA, _ONE_MINUS_SRC_ALPHA, 0, 1)
        gl.glDepthFunc(_LEQUAL)
        program.bind()
        right, up, back = scene.camera.axes
        program.setUniformValue(
            program.uniformLocation("light"), QVector3D(*(0.55 * up + 0.72 * back - 0.42 * right))
        )
        program.setUniformValue(program.uniformLocation("eye"), QVector3D(*back))
        matrix = scene.camera.matrix(size.width() / size.height())

        for paint in scene.paint:
            self._load(paint.positions, np.ones_like(paint.positions), paint.colours, paint.corners)
            self._draw(matrix, lit=False)
        for figure in sorted(scene.figures, key=lambda each: each.opacity < 1):
            self._figure(figure, matrix)
        return target.toImage()

    def _figure(self, figure: Figure, matrix: np.ndarray) -> None:
        gl, mesh = self._gl, figure.mesh
        self._load(*mesh.posed(figure.skinning), mesh.colours, mesh.triangles)
        gl.glEnable(_BLEND)
        gl.glEnable(_CULL_FACE)
        if figure.opacity == 1:
            gl.glEnable(_STENCIL_TEST)  # each pixel of the shadow is darkened once
            gl.glStencilFunc(_EQUAL, 0, 255)
            gl.glStencilOp(_KEEP, _KEEP, _INCR)
            self._draw(matrix @ _TO_FLOOR, lit=False, opacity=0.3, tint="black")
            gl.glDisable(_STENCIL_TEST)
        gl.glEnable(_DEPTH_TEST)
        if figure.opacity < 1:  # only its nearest surface shows
            self._draw(matrix, opacity=0)
        self._draw(matrix, opacity=figure.opacity, tint=figure.tint)
        for switch in (_DEPTH_TEST, _CULL_FACE, _BLEND):
            gl.glDisable(switch)

    def _load(
        self, positions: np.ndarray, normals: np.ndarray, colours: np.ndarray, corners: np.ndarray
    ) -> None:
        rows = np.hstack([positions, normals, colours], dtype=np.float32)
        for buffer, numbers in (
            (self._vertices, rows),
            (self._indices, corners.astype(np.uint32)),
        ):
            buffer.bind()
            buffer.allocate(numbers.tobytes(), numbers.nbytes)
        for place, name in enumerate(("position", "normal", "colour")):
            location = self._program.attributeLocation(name)
            self._program.enableAttributeArray(location)
            self._program.setAttributeBuffer(location, _FLOAT, 12 * place, 3, 36)
        self._shapes = _LINES if corners.shape[1] == 2 else _TRIANGLES, corners.size

    def _draw(
        self, matrix: np.ndarray, lit: bool = True, opacity: float = 1, tint: str = ""
    ) -> None:
        program = self._program
        program.setUniformValue(program.uniformLocation("matrix"), QMatrix4x4(*matrix.ravel()))
        colour = QColor(tint or "transparent")
        mixed = QVector4D(colour.redF(), colour.greenF(), colour.blueF(), colour.alphaF())
        program.setUniformValue(program.uniformLocation("tint"), mixed)
        program.setUniformValue1f(program.uniformLocation("lit"), float(lit))
        program.setUniformValue1f(program.uniformLocation("opacity"), opacity)
        self._gl.glDrawElements(*self._shapes, _UNSIGNED_INT, VoidPtr(0))  # type: ignore[arg-type]


@cache
def renderer() -> Renderer | None:
    """The program's one renderer, or None where there is no usable OpenGL."""
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        return None
    program, kinds = QOpenGLShaderProgram(), QOpenGLShader.ShaderTypeBit
    stages = ((kinds.Vertex, _VERTEX), (kinds.Fragment, _FRAGMENT))
    if not (all(program.addShaderFromSourceCode(*stage) for stage in stages) and program.link()):
        return None
    return Renderer(context, surface, program)
