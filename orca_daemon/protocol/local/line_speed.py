"""How a shell knows that it is in one of our terminals when it has lost `ORCA_TERMINAL`.

`sudo -i` and `ssh` drop variables, but they copy the terminal's settings. A PTY's speed has no effect, so
ours have an unusual one. It must be one that OpenSSH passes on. Users' rc files test for it.
"""

LINE_SPEED = 230400
