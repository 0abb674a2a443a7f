"""The workaround for pygls's memory leak."""

import gc
import io
from concurrent.futures import Future

from forereview_lsp.session import Session


def count_live_futures():
    gc.collect()
    return sum(type(instance) is Future for instance in gc.get_objects())


def test_a_change_notification_leaks_no_future():
    protocol = Session().protocol
    protocol.set_writer(io.BytesIO())

    def send_message(method, params, **fields):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **fields}
        protocol.handle_message(protocol.structure_message(message))

    document = {"uri": "untitled:1", "version": 0}
    send_message("initialize", {"capabilities": {}}, id=1)
    send_message("textDocument/didOpen", {"textDocument": {**document, "languageId": "python", "text": ""}})
    initial_count = count_live_futures()
    for index in range(50):
        send_message(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": str(index)}]}
        )
    assert protocol.workspace.get_text_document("untitled:1").source == "49"
    assert count_live_futures() <= initial_count
