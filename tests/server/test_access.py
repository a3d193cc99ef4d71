import httpx2
import websocket

from jupyter_mindlake.owner.operations import OPERATIONS
from jupyter_mindlake.server.extension import Mindlake
from tests.support.files import write

AUTHORIZER = """
from jupyter_server.auth import Authorizer

class ByHeader(Authorizer):
    def is_authorized(self, handler, user, action, resource):
        return f"{action} {resource}" != handler.request.headers.get("X-Deny")

c.ServerApp.authorizer_class = ByHeader
"""


def socket_status(server, **headers):
    try:
        connection = websocket.create_connection(
            server.url.replace("http", "ws") + "mindlake/tab", header=headers
        )
    except websocket.WebSocketBadStatusException as error:
        return error.status_code
    connection.close()
    return connection.status


def test_every_route_needs_authentication_and_authorisation(serve, tmp_path):
    extension = Mindlake()
    extension.initialize_handlers()
    # MCP over HTTP has its own token, and its own test.
    assert [route for route, _ in extension.handlers] == [
        r"/mindlake/api/(\w+)",
        "/mindlake/tab",
        "/mindlake/mcp",
    ]

    write(tmp_path, {"jupyter-config/jupyter_server_config.py": AUTHORIZER})
    server = serve()
    with httpx2.Client(
        base_url=server.url, cookies={"_xsrf": "x"}, headers={"X-XSRFToken": "x"}, trust_env=False
    ) as anonymous:
        for name, operation in OPERATIONS.items():
            route = f"mindlake/api/{name}"
            assert anonymous.post(route, json={}).status_code == 403, name
            on_files = "read" if operation.access == "read" else "write"
            for denied in (f"{operation.access} mindlake", f"{on_files} contents"):
                assert (
                    server.http.post(route, json={}, headers={"X-Deny": denied}).status_code == 403
                ), name
    assert server.call("waiting") == []

    token = {"Authorization": f"token {server.token}"}
    assert socket_status(server) == 403
    assert socket_status(server, **token, **{"X-Deny": "execute mindlake"}) == 403
    assert socket_status(server, **token) == 101
