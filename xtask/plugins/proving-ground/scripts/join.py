"""Prints its arguments with a plus sign between them, which shows how a shell split them."""

import sys

if __name__ == "__main__":
    print("+".join(sys.argv[1:]))
