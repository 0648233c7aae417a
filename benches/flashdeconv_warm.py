"""Prints the seconds of FlashDeconv's fit alone, once it has been compiled: flashdeconv_warm.py REFERENCE SLIDE."""

import sys
import time

import anndata
import flashdeconv


def main() -> None:
    reference, slide = (anndata.read_h5ad(path) for path in sys.argv[1:])
    flashdeconv.tl.deconvolve(slide[:500].copy(), reference, cell_type_key="cell_type")
    start = time.perf_counter()
    flashdeconv.tl.deconvolve(slide, reference, cell_type_key="cell_type")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
