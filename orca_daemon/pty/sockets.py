"""Where a process listens, and what it is connected to on this machine (POSIX). Everything here blocks."""

import functools
import ipaddress
import os
import socket
import struct
import sys

if sys.platform == "win32":
    raise ImportError("POSIX only")

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import psutil

from orca_daemon.pty.process_tree import unless_out_of_reach

# psutil does not tell the peer of a Unix socket on Linux, so we ask the kernel, as sock_diag(7) describes.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST = 4, 20, 0x301
_NAME, _FILE, _PEER = 0, 1, 2  # the attributes of a socket
_LISTENING = 10
_HEADER = struct.Struct("=IHH8x")  # length, type, flags
_REQUEST = struct.Struct("=B3xI4xI8x")  # family, a bit for each state, a bit for each attribute
_SOCKET = struct.Struct("=2xBxI8x")  # state, inode
_ATTRIBUTE = struct.Struct("=HH")  # length, type


class Addresses(NamedTuple):
    """A client of a server has in `connected` an address that the server has in `listening`."""

    listening: set[Hashable]
    connected: set[Hashable]


class _UnixSocket(NamedTuple):
    listening: bool
    address: bytes | None  # a socket that was accepted has its listener's
    peer: int  # an inode


class Sockets:
    """It remembers its answers, so make a new one for each look."""

    def __init__(self) -> None:
        self._found: dict[int, Addresses] = {}

    def of(self, pid: int) -> Addresses:
        if pid not in self._found:
            found = self._found[pid] = Addresses(set(), set())
            with unless_out_of_reach():
                _add_tcp(pid, found)
                self._add_unix(pid, found)
        return self._found[pid]

    def _add_unix(self, pid: int, found: Addresses) -> None:
        if sys.platform != "linux":
            for connection in psutil.Process(pid).net_connections("unix"):
                found.listening.update(filter(None, [connection.laddr]))
                found.connected.update(filter(None, [connection.raddr]))
        else:
            for own in filter(None, (self._unix.get(inode) for inode in _socket_inodes(pid))):
                if own.listening:
                    found.listening.add(own.address)
                elif (peer := self._unix.get(own.peer)) and peer.address:
                    found.connected.add(peer.address)

    @functools.cached_property
    def _unix(self) -> dict[int, _UnixSocket]:
        """By inode. Empty on a kernel that was built without this interface."""
        sockets: dict[int, _UnixSocket] = {}
        with unless_out_of_reach():
            sockets.update(map(_parse_unix_socket, _dump_unix_sockets()))
        return sockets


def _add_tcp(pid: int, found: Addresses) -> None:
    for connection in psutil.Process(pid).net_connections("tcp"):
        near, far = connection.laddr, connection.raddr
        if near and connection.status == psutil.CONN_LISTEN:
            host = _host(near.ip)
            found.listening.add((None if host.is_unspecified else host, near.port))
        elif near and far and connection.status == psutil.CONN_ESTABLISHED:
            host = _host(far.ip)
            found.connected.add((host, far.port))
            if host.is_loopback or far.ip == near.ip:  # so it may have reached a listener on all addresses
                found.connected.add((None, far.port))


def _host(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(text)
    return (address.version == 6 and address.ipv4_mapped) or address


def _socket_inodes(pid: int) -> Iterator[int]:
    for number in os.listdir(f"/proc/{pid}/fd"):
        target = ""
        with unless_out_of_reach():
            target = os.readlink(f"/proc/{pid}/fd/{number}")
        if target.startswith("socket:["):
            yield int(target[len("socket:[") : -1])


def _dump_unix_sockets() -> Iterator[bytes]:
    assert sys.platform == "linux"
    request = _REQUEST.pack(socket.AF_UNIX, 2**32 - 1, 1 << _NAME | 1 << _FILE | 1 << _PEER)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST) + request)
        while data := kernel.recv(2**16):
            at = 0
            while at < len(data):
                length, kind, _ = _HEADER.unpack_from(data, at)
                if kind != _SOCK_DIAG_BY_FAMILY:  # the end, or a refusal
                    return
                yield data[at + _HEADER.size : at + length]
                at += _aligned(length)


def _parse_unix_socket(message: bytes) -> tuple[int, _UnixSocket]:
    state, inode = _SOCKET.unpack_from(message)
    attributes, at = {}, _SOCKET.size
    while at < len(message):
        length, kind = _ATTRIBUTE.unpack_from(message, at)
        attributes[kind] = message[at + _ATTRIBUTE.size : at + length]
        at += _aligned(length)
    # The file's identity if it has one, because two sockets may have the same relative path.
    address = attributes.get(_FILE) or attributes.get(_NAME)
    peer = int.from_bytes(attributes.get(_PEER, b""), sys.byteorder)
    return inode, _UnixSocket(state == _LISTENING, address, peer)


def _aligned(length: int) -> int:
    return (length + 3) & ~3
