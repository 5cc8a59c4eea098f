"""Set-ups that people really have. To add one, add a row."""

import os
from pathlib import Path
from typing import NamedTuple

from tests.support.programs import missing, need

INSTALLED = Path(os.environ.get("ORCA_TEST_SETUPS", "/nowhere"))  # by install.sh
# A folder with ohmyzsh, powerlevel10k, a built ble.sh, and any number of bash-preexec-VERSION.
CLONES = os.environ.get("ORCA_TEST_CLONES")


class Setup(NamedTuple):
    shell: str
    profile: str  # `{0}` and `{1}` stand for what it needs
    needs: tuple = ()  # programs by name, and files
    files: tuple[tuple[str, str], ...] = ()
    # Proof that the set-up is still at work beside our hook: a command, and part of its output.
    proof: tuple[str, str] | None = None
    prompt: str = ""  # or else a part of the prompt

    def write(self, shell):
        paths = [need(n) if isinstance(n, str) else n if n.exists() else missing(n) for n in self.needs]
        for name, text in self.files:
            shell.write(name, text)
        shell.profile(self.profile.format(*paths))


_STARSHIP = (INSTALLED / "bin/starship",)
_ATUIN = {
    "needs": (INSTALLED / "atuin/bin",),
    "files": ((".config/atuin/config.toml", "auto_sync = false\nupdate_check = false"),),
    "proof": ("atuin history list --cmd-only", "echo typed"),
}
_DIRENV = {
    "needs": ("direnv",),
    "files": (
        ("work/.envrc", "export FROM_DIRENV=loaded"),
        (".config/direnv/direnv.toml", '[whitelist]\nprefix = ["/"]'),
    ),
    "proof": ("echo $FROM_DIRENV", "loaded"),
}
_PLUGINS = tuple(Path(f"/usr/share/zsh-{n}/zsh-{n}.zsh") for n in ("autosuggestions", "syntax-highlighting"))

SETUPS = {
    "starship-bash": Setup("bash", 'eval "$({0} init bash)"', _STARSHIP, prompt="❯"),
    "starship-zsh": Setup("zsh", 'eval "$({0} init zsh)"', _STARSHIP, prompt="❯"),
    "starship-fish": Setup("fish4", "{0} init fish | source; enable_transience", _STARSHIP, prompt="❯"),
    "direnv-bash": Setup("bash", 'eval "$({0} hook bash)"', **_DIRENV),
    "direnv-zsh": Setup("zsh", 'eval "$({0} hook zsh)"', **_DIRENV),
    "atuin-bash": Setup("bash", 'PATH={0}:$PATH; eval "$(atuin init bash --disable-up-arrow)"', **_ATUIN),
    "atuin-zsh": Setup("zsh", 'PATH={0}:$PATH; eval "$(atuin init zsh --disable-up-arrow)"', **_ATUIN),
    "suggestions-and-highlighting": Setup(
        "zsh", "source {0}; source {1}", _PLUGINS, proof=("echo $widgets[self-insert]", "autosuggest")
    ),
    "pure": Setup(
        "zsh",
        "fpath+=({0}); source {0}/async.zsh; source {0}/pure.zsh",
        (INSTALLED / "node_modules/pure-prompt",),
        files=(
            ("work/.git/HEAD", "ref: refs/heads/drawn-later"),
            ("work/.git/objects/x", ""),
            ("work/.git/refs/x", ""),
        ),
        prompt="drawn-later",
    ),
    "vi-bash": Setup("bash", "set -o vi", proof=("set -o | grep '^vi.*on'", "vi")),
    "vi-zsh": Setup(
        "zsh",
        'bindkey -v; zle-keymap-select() {{ PS1="$KEYMAP> "; zle reset-prompt; }}; zle -N zle-keymap-select',
        proof=("bindkey -lL main", "viins"),
    ),
    "vi-fish": Setup("fish4", "fish_vi_key_bindings", prompt="[I]"),
    "strict-bash": Setup("bash", "set -eu", proof=("shopt -o errexit nounset | grep -cw on", "2")),
    "strict-zsh": Setup("zsh", "set -eu", proof=("setopt | grep -cE 'errexit|nounset'", "2")),
    "slow": Setup("bash", "printf 'Loading... '; sleep 5.5; READY=yes", proof=("echo $READY", "yes")),
}

if CLONES:
    _P10K = (
        "for f in ~/.cache/p10k-instant-prompt-*.zsh(N); source $f\n"
        "sleep 0.5; source {0}/config/p10k-lean.zsh\n"
        "POWERLEVEL9K_DISABLE_GITSTATUS=true\n"  # which would download a program
        "POWERLEVEL9K_LEFT_PROMPT_ELEMENTS=(dir newline prompt_char)\n"
        "source {0}/powerlevel10k.zsh-theme\n"
        "POWERLEVEL9K_TRANSIENT_PROMPT=always POWERLEVEL9K_TERM_SHELL_INTEGRATION=true"
    )
    SETUPS |= {
        "oh-my-zsh": Setup(
            "zsh",
            "ZSH={0} ZSH_THEME=robbyrussell plugins=(git)\n"
            "zstyle :omz:update mode disabled; source $ZSH/oh-my-zsh.sh",
            (Path(CLONES, "ohmyzsh"),),
            prompt="➜",
        ),
        "powerlevel10k": Setup("zsh", _P10K, (Path(CLONES, "powerlevel10k"),), prompt="❯"),
        "ble.sh": Setup(
            "bash",
            "source {0}",
            (Path(CLONES, "ble.sh/out/ble.sh"),),
            proof=("echo ble $BLE_VERSION", "ble 0."),
        ),
    }
    SETUPS |= {
        folder.name: Setup(
            "bash",
            'source {0}; preexec() {{ echo "$1" >>~/seen; }}',
            (folder / "bash-preexec.sh",),
            proof=(
                "echo $(grep -xE 'echo ([0-9]|typed)' ~/seen), once",
                "echo 0 echo 1 echo 2 echo 3 echo 4 echo typed, once",
            ),
        )
        for folder in sorted(Path(CLONES).glob("bash-preexec-*"))
    }
