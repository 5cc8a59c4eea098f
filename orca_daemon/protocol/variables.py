"""Environment variables, by what they describe. Each entry is a name, or a pattern with `*`."""

from collections.abc import Mapping
from fnmatch import fnmatch

# A login session, and the services that last as long as it does. The default of `terminal.loginVariables`.
LOGIN = (
    *("SSH_AUTH_SOCK", "SSH_AGENT_PID", "SSH_ASKPASS", "SSH_CONNECTION", "SSH_CLIENT", "GPG_AGENT_INFO"),
    *("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "SWAYSOCK", "I3SOCK", "HYPRLAND_INSTANCE_SIGNATURE"),
    *("DBUS_SESSION_BUS_ADDRESS", "SESSION_MANAGER", "DESKTOP_SESSION", "XDG_CURRENT_DESKTOP"),
    *("XDG_SESSION_*", "XDG_SEAT*", "XDG_VTNR", "KRB5CCNAME", "SECURITYSESSIONID", "WSL_INTEROP"),
    *("SESSIONNAME", "CLIENTNAME", "COLORTERM"),
)

# One window, and the shell in it. With these, tmux refuses to start as "nested", programs send sequences for
# an emulator that is not there, and gpg asks for a passphrase on another screen.
WINDOW = (
    *("COLUMNS", "LINES", "TERMCAP", "COLORFGBG", "WINDOWID", "WINDOWPATH", "TTY", "SSH_TTY", "GPG_TTY"),
    *("SHLVL", "PWD", "OLDPWD", "_", "DESKTOP_STARTUP_ID", "XDG_ACTIVATION_TOKEN", "__CFBundleIdentifier"),
    *("SUDO_COMMAND", "SUDO_USER", "SUDO_UID", "SUDO_GID", "SUDO_TTY", "SUDO_HOME", "SSH_ORIGINAL_COMMAND"),
    # Multiplexers
    *("TMUX", "TMUX_PANE", "STY", "WINDOW", "ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME", "DVTM*"),
    *("SHPOOL_SESSION_*", "ABDUCO_SESSION", "ABDUCO_SOCKET", "BYOBU_TTY", "BYOBU_BACKEND", "BYOBU_TERM"),
    *("ASCIINEMA_REC", "ASCIINEMA_SESSION"),
    # Emulators
    *("TERM_PROGRAM*", "TERM_SESSION_ID", "TERM_FEATURES", "LC_TERMINAL*", "TERMINAL_EMULATOR", "ITERM_*"),
    *("KITTY_WINDOW_ID", "KITTY_PID", "KITTY_LISTEN_ON", "KITTY_PUBLIC_KEY", "KITTY_INSTALLATION_DIR"),
    *("KITTY_SHELL_INTEGRATION", "WEZTERM_PANE", "WEZTERM_UNIX_SOCKET", "WEZTERM_EXECUTABLE*", "GHOSTTY_*"),
    *("ALACRITTY_*", "KONSOLE_*", "SHELL_SESSION_ID", "VTE_VERSION", "GNOME_TERMINAL_*", "PTYXIS_*"),
    *("TILIX_ID", "TERMINATOR_*", "GUAKE_TAB_UUID", "TERMINOLOGY", "MLTERM", "XTERM_*", "TABBY_*"),
    *("WARP_IS_LOCAL_SHELL_SESSION", "WARP_HONOR_PS1", "WARP_SESSION_ID", "WARP_TERMINAL_SESSION_UUID"),
    *("WT_SESSION", "WT_PROFILE_ID", "ConEmu*"),
    # Editors with a terminal inside
    *("VSCODE_*", "CURSOR_TRACE_ID", "ZED_TERM", "INSIDE_EMACS", "EMACS_VTERM_PATH", "NVIM"),
    *("NVIM_LISTEN_ADDRESS", "VIM_TERMINAL", "VIM_SERVERNAME"),
    # What a shell's add-ons remember about that one shell
    *("ATUIN_SESSION", "ATUIN_HISTORY_ID", "STARSHIP_SESSION_KEY", "POSH_SESSION_ID", "P9K_TTY", "_P9K_*"),
)

# The caller's account on its own machine. On another machine these would be wrong.
ACCOUNT = (
    *("HOME", "USER", "LOGNAME", "SHELL", "MAIL", "HOSTNAME", "TMPDIR", "XDG_*", "ORCA_*"),
    *("USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"),
)


def without(env: Mapping[str, str], names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in env.items() if not any(fnmatch(name, each) for each in names)}
