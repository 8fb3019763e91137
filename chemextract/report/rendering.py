"""Fills the templates. Every value is escaped, and the page's own policy lets it load and run nothing else."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from chemextract.report.pictures import redrawing

SURENESS = ((0.9, "sure"), (0.5, "unsure"), (0.0, "doubtful"))


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("chemextract.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in ("css", "js"):
        text = files("chemextract.report").joinpath(f"report.{name}").read_text(encoding="utf-8")
        digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        templates.globals |= {name: Markup(text), f"{name}_hash": digest}
    templates.filters |= {"redrawing": redrawing, "sureness": _sureness}
    return templates


def _sureness(confidence: float) -> str:
    return next(word for least, word in SURENESS if confidence >= least)
