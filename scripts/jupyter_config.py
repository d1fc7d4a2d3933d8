"""JupyterLab's settings for the course: `jupyter lab --config scripts/jupyter_config.py`."""

from pathlib import Path
from typing import Any

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. TCP would hold a picture or its caption back for up to 40 ms."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.ServerApp.ip = "127.0.0.1"
c.ServerApp.allow_root = True
c.ServerApp.kernel_websocket_connection_class = PromptConnection
c.LabApp.default_url = "/lab/tree/notebooks"
# Without anywidget, an upload is one message. The usual limit of 10 MB would drop a large photo.
c.ServerApp.tornado_settings = {"websocket_max_message_size": 256 * 2**20}
# The keys that turn slides. Those of jupyterlab-deck itself do not reach a focused cell.
c.LabApp.app_settings_dir = str(Path(__file__).resolve().with_name("lab_settings"))
