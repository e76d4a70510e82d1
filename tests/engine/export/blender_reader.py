"""Runs inside Blender: imports each file that a JSON list names, and saves what it finds."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np
from io_anim_bvh import import_bvh

# The add-ons of Debian's Blender 3.4 predate its Python and its NumPy.
vars(np).setdefault("bool", bool)
import_bvh.open = lambda path, _mode: Path(path).open(encoding="utf-8")  # noqa: SIM115


def bring_in(path, fps, scale=1.0, up="Y"):
    scene = bpy.context.scene
    if path.endswith(".bvh"):
        axes = {"axis_up": up, "axis_forward": "-Z" if up == "Y" else "Y"}
        bpy.ops.import_anim.bvh(filepath=path, global_scale=scale, update_scene_fps=True, **axes)
    elif path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path)
    else:  # glTF has only seconds
        scene.render.fps = round(fps)
        bpy.ops.import_scene.gltf(filepath=path)
        scene.render.fps_base = round(fps) / fps


def found(path, fps, **settings):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bring_in(path, fps, **settings)
    scene = bpy.context.scene
    (rig,) = (each for each in scene.objects if each.type == "ARMATURE")
    meshes = [each for each in scene.objects if each.type == "MESH"]
    curves = rig.animation_data.action.fcurves
    start, end = np.percentile([key.co.x for c in curves for key in c.keyframe_points], (0, 100))
    spacing = round(fps) / fps if path.endswith((".glb", ".gltf")) else 1

    def ours(matrix, points):
        return np.array([matrix @ point for point in points])[:, [0, 2, 1]] * (1, 1, -1)

    halves = []
    for time in start + spacing * np.arange(2 * round((end - start) / spacing) + 1) / 2:
        scene.frame_set(int(time), subframe=time % 1)
        halves.append(ours(rig.matrix_world, (bone.head for bone in rig.pose.bones)))
    shown = [each.evaluated_get(bpy.context.evaluated_depsgraph_get()) for each in meshes]
    return {
        "fps": scene.render.fps / scene.render.fps_base,
        "names": [bone.name for bone in rig.pose.bones],
        "rest": ours(rig.matrix_world, (b.bone.head_local for b in rig.pose.bones)).tolist(),
        "halves": np.array(halves).tolist(),
        "takes": [action.name for action in bpy.data.actions],
        "skin": [
            point
            for each in shown
            for point in ours(each.matrix_world, (v.co for v in each.data.vertices)).tolist()
        ],
        "materials": len(bpy.data.materials),
        "images": [list(image.size) for image in bpy.data.images],
    }


for request in json.loads(sys.argv[-1]):
    Path(request["path"] + ".blender").write_text(json.dumps(found(**request)))
