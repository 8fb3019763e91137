"""The LangChain agent. Its tools are the MCP server's own, limited to the files that the user named."""

import asyncio
import base64
import json
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import openai
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langchain_openai import ChatOpenAI
from langgraph.errors import GraphRecursionError
from langsmith import tracing_context

from chemextract import InputError
from chemextract.documents import open_document
from chemextract.pages.picture import marked_picture
from chemextract.reactions.model import Checked, SchemePage

from .endpoint import AgentError, Endpoint
from .mcp_server import create_server
from .prompts import prompt

with warnings.catch_warnings(action="ignore"):  # it says that it is in beta
    from langchain.mcp import MCPAdapter

MOST_STEPS = 60  # a step is one answer of the model, or one round of tool calls
MOST_REVIEW_STEPS = 16
MOST_NUDGES = 2
MOST_TOKENS = 8000  # in one answer; a small model may never stop by itself
RETRIES = 3  # after a 429, a server error or a time-out
PICTURE_TOOLS = {"view_page", "draw_structure", "view_assignment"}


def answer(question: str, files: Sequence[Path]) -> str:
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} does not exist" if not file.exists() else f"{file} is not a file")
    request = prompt("ask", question=question, files=json.dumps([str(file.resolve()) for file in files]))
    messages = _converse([HumanMessage(request)], files, None, MOST_STEPS)
    if not any(isinstance(message, ToolMessage) for message in messages):
        raise AgentError("the model answered without reading the files; use one that can call tools")
    return messages[-1].text or "The model gave no answer."


def review(source: str, page: SchemePage) -> SchemePage:
    """With the model's last valid reading. If it gives none, the geometric one stays, and says so."""
    if not page.text:  # no arrow was seen
        return page
    file = Path(source).resolve()
    with open_document(file) as document:
        png = marked_picture(document.page(page.number), page.molecules)
    text = prompt("read_reactions", path=str(file), page=page.number) + "\n\n" + prompt("page_data", data=_data(page))
    picture = {"type": "image", "base64": base64.b64encode(png).decode(), "mime_type": "image/png"}
    messages: list[BaseMessage] = [HumanMessage([{"type": "text", "text": text}, picture])]
    for _ in range(1 + MOST_NUDGES):
        messages = _converse(messages, [file], {"check_reactions", "view_page"}, MOST_REVIEW_STEPS)
        if (checked := _last_check(messages, page.number)) and not checked.problems:
            return page.model_copy(
                update={"reactions": [r.model_copy(update={"source": source}) for r in checked.reactions]}
            )
        messages.append(HumanMessage(prompt("repair")))
    kept = page.model_copy(deep=True)
    for reaction in kept.reactions:
        reaction.warnings.append("the model gave no valid reading of this page, so this one is from geometry alone")
    return kept


def _data(page: SchemePage) -> str:
    def names(parts: Any) -> list[str]:
        return [part.id or part.text for part in parts]

    drawn = (reaction for reaction in page.reactions if not reaction.expanded_from)
    return json.dumps(
        {
            "molecules": [
                molecule.model_dump(include={"id", "label", "esmiles", "bbox"}) for molecule in page.molecules
            ],
            "text": [block.model_dump() for block in page.text],
            "first_guess": [
                {side: names(getattr(r, side)) for side in ("reactants", "agents", "products")} for r in drawn
            ],
        }
    )


def _last_check(messages: list[BaseMessage], page: int) -> Checked | None:
    calls = (call for message in messages if isinstance(message, AIMessage) for call in message.tool_calls)
    own = {
        call["id"] for call in calls if call["name"] == "check_reactions" and str(call["args"].get("page")) == str(page)
    }
    last = next((m for m in reversed(messages) if isinstance(m, ToolMessage) and m.tool_call_id in own), None)
    return Checked.model_validate_json(last.text) if last and last.status == "success" else None


def _converse(
    messages: list[BaseMessage], files: Sequence[Path], wanted: set[str] | None, steps: int
) -> list[BaseMessage]:
    endpoint = Endpoint.configured()
    model = ChatOpenAI(
        base_url=endpoint.url,
        model=endpoint.model,
        api_key=lambda: endpoint.key or "none",
        organization="",
        timeout=endpoint.seconds,
        max_retries=RETRIES,
        max_completion_tokens=MOST_TOKENS,
        use_responses_api=False,
    )

    @wrap_model_call
    async def in_chat_form(request: Any, handler: Any) -> Any:
        return await handler(request.override(messages=_chat_form(request.messages, endpoint.sees_images)))

    async def run() -> list[BaseMessage]:
        async with MCPAdapter(create_server(files)) as adapter:
            tools = [tool for tool in await adapter.list_tools() if wanted is None or tool.name in wanted]
            tools = [tool for tool in tools if endpoint.sees_images or tool.name not in PICTURE_TOOLS]
            agent = create_agent(model, tools, system_prompt=prompt("server"), middleware=[in_chat_form])
            state: Any = {"messages": messages}
            return list((await agent.ainvoke(state, {"recursion_limit": steps}))["messages"])

    try:
        with tracing_context(enabled=False):  # LANGSMITH_TRACING would upload the documents
            return asyncio.run(run())
    except openai.APITimeoutError as error:
        raise AgentError(f"{endpoint.url} did not answer within {endpoint.seconds:g} s") from error
    except openai.APIConnectionError as error:
        raise AgentError(f"{endpoint.url} cannot be reached") from error
    except openai.APIStatusError as error:
        raise AgentError(
            f"{endpoint.url} refused the request with status {error.status_code}: {error.message}"
        ) from error
    except GraphRecursionError as error:
        raise AgentError(f"the model had not finished after {steps // 2} rounds of tool calls") from error
    except (openai.APIError, AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise AgentError(f"{endpoint.url} did not give an OpenAI-style answer: {error}") from error


def _chat_form(messages: list[BaseMessage], sees_images: bool) -> list[BaseMessage]:
    """The chat API takes pictures only from the user, so a tool's pictures follow in a message of their own."""
    result: list[BaseMessage] = []
    pictures: list[Any] = []
    for message, following in zip(messages, [*messages[1:], None], strict=True):
        if not isinstance(message, AIMessage):
            pictures += [block for block in message.content_blocks if block["type"] == "image" and sees_images]
            message = message.model_copy(update={"content": message.text or "The picture follows."})
        result.append(message)
        if pictures and not isinstance(following, ToolMessage):
            result.append(HumanMessage(pictures))
            pictures = []
    return result
