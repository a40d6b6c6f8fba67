"""Who may reach the app and the scoring server. Settings come from the environment, so that no file holds a secret."""

import hmac
import os
import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from steadyline.errors import SteadylineError
from steadyline.messages import msg

SHARED = "STEADYLINE_SHARED"  # set by the app for itself and its workers
HOSTS = "STEADYLINE_HOSTS"  # further names by which this computer is reached, with commas between
_SHORTEST_SECRET = 8


def shared() -> bool:
    """Whether other computers can reach this app. If so, a visitor must not get at the host's files."""
    return bool(os.environ.get(SHARED))


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def is_loopback(host: str) -> bool:
    return host == "localhost" or (is_address(host) and ip_address(host).is_loopback)


def url(host: str, port: int) -> str:
    """What to type in a browser."""
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"


def secret(variable: str) -> str | None:
    value = os.environ.get(variable) or None
    if value and len(value) < _SHORTEST_SECRET:
        raise SteadylineError(
            msg("{name} is too short.", name=variable), msg("Use at least {n} characters.", n=_SHORTEST_SECRET)
        )
    return value


def matches(given: str, expected: str) -> bool:
    """Compare secrets in a time that does not give them away."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode(errors="replace"))


@dataclass(frozen=True)
class Hosts:
    """The names that a server answers to. Refusing others stops a web page from reaching it by DNS rebinding."""

    local: bool  # only this computer is served
    names: frozenset[str] = frozenset()

    @classmethod
    def listening_on(cls, address: str) -> "Hosts":
        """Listing a name, as for a reverse proxy, shares a server even on loopback."""
        listed = {name.strip().lower() for name in os.environ.get(HOSTS, "").split(",")} - {""}
        if is_loopback(address) and not listed:
            return cls(local=True)
        return cls(False, frozenset({socket.gethostname().lower(), address.lower(), *listed}))

    def allow(self, host: str, origin: str | None, arrived_on: str) -> bool:
        """Judge a request by its Host and Origin headers, and by the address of ours that it came to."""
        try:
            name, source = urlsplit(f"//{host}").hostname or "", urlsplit(origin or f"//{host}")
        except ValueError:
            return False
        if source.netloc.lower() != host.lower():
            return False
        if self.local:
            return is_loopback(name) and is_loopback(arrived_on)
        return name == "localhost" or is_address(name) or name in self.names
