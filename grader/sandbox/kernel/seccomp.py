"""A seccomp filter guards what Landlock doesn't: the network, processes, signals and file modes.

It is an allow-list, because deny-lists forget things (fchmod, keyrings, io_uring, pidfd_open).
"""

import errno
import os
import struct
import sys

from grader.sandbox import kernel

# name:number on x86-64:number on arm64
_ALLOWED = """
    read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 pwrite64:18:68 lseek:8:62
    close:3:57 dup:32:23 dup2:33:- dup3:292:24 pipe:22:- pipe2:293:59 sendfile:40:71 stat:4:-
    lstat:6:- fstat:5:80 newfstatat:262:79 statx:332:291 access:21:- faccessat:269:48
    faccessat2:439:439 readlink:89:- readlinkat:267:78 getdents64:217:61 getcwd:79:17
    chdir:80:49 fchdir:81:50 mkdir:83:- mkdirat:258:34 rmdir:84:- unlink:87:- unlinkat:263:35
    rename:82:- renameat:264:38 renameat2:316:276 ftruncate:77:46 fsync:74:82 fdatasync:75:83
    flock:73:32 umask:95:166 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226
    madvise:28:233 msync:26:227 brk:12:214 mbind:237:235 membarrier:324:283 futex:202:98
    set_robust_list:273:99 rseq:334:293 sched_yield:24:124 sched_getaffinity:204:123
    getcpu:309:168 exit:60:93 exit_group:231:94 restart_syscall:219:128 rt_sigaction:13:134
    rt_sigprocmask:14:135 rt_sigreturn:15:139 rt_sigpending:127:136 rt_sigtimedwait:128:137
    rt_sigsuspend:130:133 sigaltstack:131:132 pause:34:- alarm:37:- setitimer:38:103
    getitimer:36:102 clock_gettime:228:113 clock_getres:229:114 clock_nanosleep:230:115
    nanosleep:35:101 gettimeofday:96:169 time:201:- times:100:153 getrusage:98:165
    getrlimit:97:163 setrlimit:160:164 poll:7:- ppoll:271:73 select:23:- pselect6:270:72
    epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232:- epoll_pwait:281:22 eventfd2:290:19
    sendto:44:206 recvfrom:45:207 getsockname:51:204 getpeername:52:205 getsockopt:55:209
    shutdown:48:210 getpid:39:172 getppid:110:173 gettid:186:178 getuid:102:174 geteuid:107:175
    getgid:104:176 getegid:108:177 getgroups:115:158 uname:63:160 sysinfo:99:179
    getrandom:318:278 statfs:137:43 fstatfs:138:44 getpgrp:111:- getresuid:118:148
    getresgid:120:150
"""
_GUARDED = """
    open:2:- openat:257:56 ioctl:16:29 fcntl:72:25 clone:56:220 clone3:435:435 socketpair:53:199
    kill:62:129 tgkill:234:131 prlimit64:302:261 prctl:157:167 getpgid:121:155 fallocate:285:47
"""
_MACHINES = {"x86_64": (1, 0xC000003E), "aarch64": (2, 0xC00000B7)}  # column, audit code

_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_OWN_PID = 0x7E57AB1E  # a placeholder, which each child replaces
_INSTRUCTION = struct.Struct("HBBI")
_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_KILL, _ERROR, _ALLOW = 0x80000000, 0x00050000, 0x7FFF0000
_CLONE_THREAD, _SIGKILL = 0x10000, 9

Rules = list[tuple[int, int, int, int]]


def available() -> bool:
    """Whether this kernel takes a filter, and this processor is one whose calls we know."""
    if sys.platform != "linux" or os.uname().machine not in _MACHINES or sys.maxsize < 2**32:
        return False
    try:
        kernel.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, None)
    except OSError as error:
        return error.errno == errno.EFAULT  # it got as far as looking for the filter
    return False


class Seccomp:
    """The filter, assembled once so that each child has only to fill in its own process id."""

    def __init__(self) -> None:
        column, machine = _MACHINES[os.uname().machine]
        program: Rules = [
            (_LOAD, 0, 0, 4),
            (_IF_EQUAL, 1, 0, machine),
            (_RETURN, 0, 0, _KILL),
            (_LOAD, 0, 0, 0),
        ]
        guards = _guards()
        for name, number in _numbers(_GUARDED, column).items():
            program += [(_IF_EQUAL, 0, len(guards[name]), number), *guards[name]]
        program += _allow_any(sorted(_numbers(_ALLOWED, column).values()), errno.EPERM)
        self._code = b"".join(_INSTRUCTION.pack(*instruction) for instruction in program)

    def apply(self) -> None:
        """Confine this process. That can't be undone."""
        code = self._code.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
        header = struct.pack("HP", len(code) // _INSTRUCTION.size, kernel.address(code))
        kernel.call("prctl", _PR_SET_SECCOMP, _MODE_FILTER, header)


def _guards() -> dict[str, Rules]:
    """Return the rules for each call that is allowed only with certain arguments."""
    # Before ABI 3, Landlock lets O_TRUNC empty a file that is opened without writing.
    opening = [0, 1, 2, os.O_WRONLY | os.O_TRUNC, os.O_RDWR | os.O_TRUNC]
    return {
        "open": _argument(1, opening, mask=3 | os.O_TRUNC),
        "openat": _argument(2, opening, mask=3 | os.O_TRUNC),
        # FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
        "ioctl": _argument(1, [0x541B, 0x5421, 0x5450, 0x5451], error=errno.ENOTTY),
        # Duplicating, flags and locks. Not F_SETOWN, which has the kernel signal another process.
        "fcntl": _argument(1, [0, 1, 2, 3, 4, 5, 6, 7, 1030]),
        "clone": _argument(0, [_CLONE_THREAD], mask=_CLONE_THREAD),
        # Its flags are out of a filter's sight. On ENOSYS the C library falls back on clone.
        "clone3": [(_RETURN, 0, 0, _ERROR | errno.ENOSYS)],
        # For asyncio. Streams only: one of a datagram pair can send to any address.
        "socketpair": _argument(1, [1], mask=0xF),
        "kill": [*_no_sigkill(1), *_argument(0, [_OWN_PID])],
        "tgkill": [*_no_sigkill(2), *_argument(0, [_OWN_PID])],
        "prlimit64": _argument(0, [0, _OWN_PID]),
        "prctl": _argument(0, [15, 16]),  # a thread's name
        "getpgid": _argument(0, [0, _OWN_PID]),
        # It could take room that no size shows. On this error the C library writes the bytes.
        "fallocate": [(_RETURN, 0, 0, _ERROR | errno.EOPNOTSUPP)],
    }


def _no_sigkill(index: int) -> Rules:
    """Return rules by which a child that sends itself SIGKILL dies of SIGSYS.

    That way SIGKILL always comes from outside.
    """
    return [
        (_LOAD, 0, 0, 16),
        (_IF_EQUAL, 0, 3, _OWN_PID),
        (_LOAD, 0, 0, 16 + 8 * index),
        (_IF_EQUAL, 0, 1, _SIGKILL),
        (_RETURN, 0, 0, _KILL),
    ]


def _argument(
    index: int, values: list[int], mask: int = 0xFFFFFFFF, error: int = errno.EPERM
) -> Rules:
    """Return rules that allow a call only if this argument, masked, is one of the values."""
    return [(_LOAD, 0, 0, 16 + 8 * index), (_AND, 0, 0, mask), *_allow_any(values, error)]


def _allow_any(values: list[int], error: int) -> Rules:
    jumps = [(_IF_EQUAL, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [*jumps, (_RETURN, 0, 0, _ERROR | error), (_RETURN, 0, 0, _ALLOW)]


def _numbers(table: str, column: int) -> dict[str, int]:
    rows = [entry.split(":") for entry in table.split()]
    return {row[0]: int(row[column]) for row in rows if row[column] != "-"}
