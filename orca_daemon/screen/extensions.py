"""Whether to use the compiled modules. Each has a twin in Python that gives the same results.

Import one only if `WANTED`, and be ready for `ImportError`: an install without a compiler has none.
"""

import os

WANTED = os.environ.get("ORCA_NO_EXTENSIONS", "") in ("", "0")
