"""Windows ignores mode bits; a folder is made private by its access list."""

import contextlib
import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, wintypes

assert sys.platform == "win32"

_advapi32 = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel32 = ctypes.WinDLL("kernel32")

_THIS_PROCESS = wintypes.HANDLE(-1)
_TOKEN_QUERY = 8
_TOKEN_USER = 1
_FILE_OBJECT = 1
_PROTECTED_DACL = 0x80000004


def restrict_to_owner(folder: str) -> None:
    """Give this user alone the folder and all that is or will be in it. Raises OSError."""
    # The user by name, not "the owner": what an elevated daemon creates is owned by Administrators.
    rule = f"D:P(A;OICI;FA;;;{_user_sid()})"
    descriptor, access_list, flag = wintypes.LPVOID(), wintypes.LPVOID(), wintypes.BOOL()
    _call(_advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW, rule, 1, byref(descriptor), None)
    try:
        _call(_advapi32.GetSecurityDescriptorDacl, descriptor, byref(flag), byref(access_list), byref(flag))
        what = folder, _FILE_OBJECT, wintypes.DWORD(_PROTECTED_DACL)
        if error := _advapi32.SetNamedSecurityInfoW(*what, None, None, access_list, None):
            raise ctypes.WinError(error)
    finally:
        _kernel32.LocalFree(descriptor)


def _user_sid() -> str:
    token, text = wintypes.HANDLE(), wintypes.LPWSTR()
    user = (wintypes.LPVOID * 32)()  # a pointer to the SID, and then the SID
    with contextlib.ExitStack() as cleanup:
        _call(_advapi32.OpenProcessToken, _THIS_PROCESS, _TOKEN_QUERY, byref(token))
        cleanup.callback(_kernel32.CloseHandle, token)
        size = ctypes.sizeof(user)
        _call(_advapi32.GetTokenInformation, token, _TOKEN_USER, user, size, byref(wintypes.DWORD()))
        _call(_advapi32.ConvertSidToStringSidW, wintypes.LPVOID(user[0]), byref(text))
        cleanup.callback(_kernel32.LocalFree, text)
        return str(text.value)


def _call(function: Callable[..., int], *arguments: object) -> None:
    if not function(*arguments):
        raise ctypes.WinError(ctypes.get_last_error())
