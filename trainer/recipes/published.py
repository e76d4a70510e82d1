"""The figures that Li and Feng (2024) give, as means and 95% intervals."""

from engine.evaluation.metrics import Estimate
from engine.evaluation.scoring import REAL

_METRICS = ("fid", "top_1", "top_2", "diversity")
_TABLES = {
    "table3": {
        REAL: [(0.002, 0.0), (0.469, 0.002), (0.666, 0.002), (9.819, 0.055)],
        "MotionDiffuse_AddFC": [(1.768, 0.031), (0.383, 0.002), (0.572, 0.002), (9.447, 0.115)],
        "FineMotionDiffuse": [(1.389, 0.020), (0.379, 0.002), (0.567, 0.002), (9.608, 0.107)],
    },
    "table4": {
        "FineMotionDiffuse": [(1.645, 0.084)],
        "+ CLIP_unfrozen": [(1.777, 0.067)],
        "ave → [E]": [(2.140, 0.080)],
        "- cross-attention": [(2.839, 0.129)],
        "delFirstLast": [(2.193, 0.093)],
        "delInner": [(2.228, 0.138)],
        "delFirstLast, input only": [(1.511, 0.104)],
        "delInner, input only": [(3.117, 0.075)],
    },
}


def published(table: str) -> dict[str, dict[str, Estimate]]:
    return {
        name: {metric: Estimate(*figure) for metric, figure in zip(_METRICS, row, strict=False)}
        for name, row in _TABLES[table].items()
    }
