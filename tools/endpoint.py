"""Where the agent's LLM is. Only these variables count: a key set for another program must not send documents away."""

import os
from dataclasses import dataclass, field
from importlib.util import find_spec

from chemextract import ChemExtractError

PREFIX = "CHEMEXTRACT_LLM_"


class AgentError(ChemExtractError):
    """The LLM is not set up, or did not answer."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)
    seconds: float  # for one request
    sees_images: bool

    @classmethod
    def configured(cls) -> "Endpoint":
        url, model, key, seconds, images = (
            os.environ.get(PREFIX + n, "") for n in "URL MODEL KEY TIMEOUT IMAGES".split()
        )
        if not url.startswith(("http://", "https://")) or not model:
            raise AgentError(
                f"no LLM is set up. Set {PREFIX}URL to an OpenAI-compatible endpoint, such as "
                f"http://localhost:11434/v1, {PREFIX}MODEL to a model's name, and if it needs a key, {PREFIX}KEY"
            )
        if not all(map(find_spec, ("langchain", "langchain_openai", "fastmcp"))):
            raise AgentError("the agent is not installed: pip install 'chemextract[agent]'")
        if seconds and not seconds.replace(".", "", 1).isdecimal():
            raise AgentError(f"{PREFIX}TIMEOUT must be a number of seconds")
        return cls(url, model, key, float(seconds or 120), images.lower() not in ("0", "no", "false"))
