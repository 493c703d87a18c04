"""What systems leave in a folder. An output folder that holds only these counts as empty."""

import re

LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini|lost\+found|\.nfs.*|\.(git)?keep|\.gitignore")
