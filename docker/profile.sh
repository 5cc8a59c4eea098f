# Every terminal is a login shell, and Debian's /etc/profile has just reset its PATH. This puts the image's back.
PATH=${IMAGE_PATH:-/opt/orca/bin:$PATH}
