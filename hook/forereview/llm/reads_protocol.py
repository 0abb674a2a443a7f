"""Tool calls without native support: the reply lists them in `reads`, and the next prompt has results."""

from forereview.core.messages import ModelReply, ModelRequest, ToolCall
from forereview.llm.json_text import decode_json
from forereview.llm.tool_loop import MAX_CALLS_PER_ROUND

_INSTRUCTIONS = f"""# Reading more

If your answer depends on code that you cannot see, ask for it in `reads` and leave the other lists empty.
You then get this request again with the results, for up to {MAX_CALLS_PER_ROUND} reads each time.
Otherwise leave `reads` empty.
"""


def encode_reads_request(request: ModelRequest) -> ModelRequest:
    """Return `request` with its tools in the system prompt and the schema, and its history in `user`."""
    descriptions = [f"- `{tool.reads_name}`: {tool.description}" for tool in request.tools]
    system = "\n".join([request.system, _INSTRUCTIONS, *descriptions])

    parts = [request.user]
    for turn in request.history:
        parts += [result.text for result in turn.results]
    if request.is_final_turn:
        parts.append("Leave `reads` empty.")

    # `tool` is last, because some models end an array after an item that ends in free text.
    read_properties = {
        "target": {"type": "string"},
        "tool": {"type": "string", "enum": [tool.reads_name for tool in request.tools]},
    }
    read_schema = {
        "type": "object",
        "properties": read_properties,
        "required": list(read_properties),
        "additionalProperties": False,
    }
    properties = request.schema["properties"] | {"reads": {"type": "array", "items": read_schema}}
    schema = request.schema | {"properties": properties, "required": list(properties)}
    return ModelRequest(system, "\n\n".join(parts), schema)


def decode_reads_reply(reply: ModelReply, request: ModelRequest) -> ModelReply:
    """Return `reply` with the items of its `reads` as calls of the tools of `request`."""
    document = decode_json(reply.text)
    if not isinstance(document, dict) or not isinstance(document.get("reads"), list):
        return reply
    name_by_reads_name = {tool.reads_name: tool.name for tool in request.tools}
    calls = []
    for read in document["reads"][:MAX_CALLS_PER_ROUND]:
        if not isinstance(read, dict):
            read = {}
        name = str(read.get("tool")).lower()
        calls.append(ToolCall("", name_by_reads_name.get(name, name), {"target": read.get("target")}))
    return reply._replace(tool_calls=tuple(calls))
