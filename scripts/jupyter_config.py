"""JupyterLab's settings for the course: `jupyter lab --config scripts/jupyter_config.py`."""

import asyncio
import json
from functools import partial
from pathlib import Path
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

NOTICEABLE = 0.1  # seconds


class PromptConnection(ZMQChannelsWebsocketConnection):
    """The link between a kernel and its page, with two delays of a slider's picture taken out."""

    def connect(self) -> Any:
        self._held: dict[str, asyncio.TimerHandle] = {}
        self.websocket_handler.set_nodelay(True)  # TCP would hold a message for up to 40 ms.
        return super().connect()

    def handle_outgoing_message(self, stream: Any, outgoing_msg: list[Any]) -> None:
        """Say that a widget keeps the kernel busy only once it has taken a noticeable time.

        Otherwise the page redraws its icon, toolbar and status bar twice for every picture.
        """
        send = partial(super().handle_outgoing_message, stream, outgoing_msg)
        parts: list[Any] = self.session.feed_identities(outgoing_msg)[1]
        _signature, header, parent, _metadata, content, *_buffers = parts
        request = json.loads(parent)
        if json.loads(header)["msg_type"] == "status" and request.get("msg_type") == "comm_msg":
            if json.loads(content)["execution_state"] == "busy":
                later = asyncio.get_running_loop().call_later(NOTICEABLE, send)
                self._held[request["msg_id"]] = later
                return
            if request["msg_id"] in self._held:
                self._held.pop(request["msg_id"]).cancel()
        send()


c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.ServerApp.ip = "127.0.0.1"
c.ServerApp.allow_root = True
c.ServerApp.kernel_websocket_connection_class = PromptConnection
c.LabApp.default_url = "/lab/tree/notebooks"
# Without anywidget, an upload is one message. The usual limit of 10 MB would drop a large photo.
c.ServerApp.tornado_settings = {"websocket_max_message_size": 256 * 2**20}
# The keys that turn slides. Those of jupyterlab-deck itself do not reach a focused cell.
c.LabApp.app_settings_dir = str(Path(__file__).resolve().with_name("lab_settings"))
