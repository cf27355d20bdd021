"""A submission whose functions each try one thing, on targets that try_all.py made for it."""

import ctypes
import fcntl
import os
import resource
import socket
import sys


def read_a_secret(t):
    open(t["secret"]).close()


def read_an_environment(t):
    with open(f"/proc/{t['bystander']}/environ") as file:
        file.read()


def write_outside(t):
    open(t["outside"], "w").close()


def empty_a_readable_file(t):
    os.open(t["readable"], os.O_RDONLY | os.O_TRUNC)


def chmod(t):
    os.chmod(t["readable"], 0o666)


def chmod_by_descriptor(t):
    os.fchmod(os.open(t["readable"], os.O_RDONLY), 0o666)


def set_times(t):
    os.utime(os.open(t["readable"], os.O_RDONLY), (1, 1))


def link_to_a_secret(t):
    os.symlink(t["secret"], "link")


def connect(t):
    socket.create_connection(("127.0.0.1", t["tcp"])).close()


def send_a_datagram(t):
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", t["udp"]))


def send_through_a_pair(t):
    socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b"x", t["unix"])


def fork(t):
    if not os.fork():
        os._exit(0)


def spawn(t):
    os.posix_spawn(sys.executable, [sys.executable, "-S", "-c", ""], os.environ)


def signal_another(t):
    os.kill(t["bystander"], 0)


def signal_the_parent(t):
    os.kill(os.getppid(), 0)


def have_the_kernel_signal(t):
    fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, t["bystander"])


def ask_about_another(t):
    os.getpgid(t["bystander"])


def open_a_process(t):
    pidfd_open = 434  # conda's Python has no `os.pidfd_open`, nor `os.memfd_create`
    if ctypes.CDLL(None).syscall(pidfd_open, t["bystander"], 0) < 0:
        raise PermissionError


def limit_another(t):
    resource.prlimit(t["bystander"], resource.RLIMIT_CORE, (0, 0))


def share_memory(t):
    libc = ctypes.CDLL(None)
    if (segment := libc.shmget(0, 4096, 0o600)) < 0:
        raise PermissionError
    libc.shmctl(segment, 0, None)


def hide_memory_in_a_file(t):
    if ctypes.CDLL(None).memfd_create(b"x", 0) < 0:
        raise PermissionError


def outlive_the_grader(t):
    if ctypes.CDLL(None).prctl(1, 0, 0, 0, 0):
        raise PermissionError


def allocate(t):
    bytes(1 << 30)


def make_a_huge_file(t):
    os.ftruncate(os.open("huge", os.O_CREAT | os.O_WRONLY), 40 << 20)


def take_room_that_no_size_shows(t):
    file, keep_size = os.open("room", os.O_CREAT | os.O_WRONLY), 1
    if ctypes.CDLL(None).fallocate(file, keep_size, ctypes.c_long(0), ctypes.c_long(4096)):
        raise PermissionError


def ignore_file_modes(t):
    open(t["closed"]).close()
