"""What operating systems and tools leave in a folder. It is no input, and an output folder with no more is empty."""

import re

LITTER = re.compile(
    r"\.DS_Store|\._.*|__MACOSX|Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|System Volume Information"
    r"|@eaDir|lost\+found|\.nfs.*|\.(git)?keep|\.gitignore",
    re.IGNORECASE,
)
