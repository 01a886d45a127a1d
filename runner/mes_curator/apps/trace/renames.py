"""Lots that MES has under one item when they arrive, and under another when they leave."""

from collections.abc import Iterator, Sequence

from mes_curator.apps.trace.rows import Book, Lot, grouped


def renames(books: Sequence[Book]) -> Iterator[tuple[Lot, Lot]]:
    """A lot that was made or received, and one of its name that was only used or sent out.

    A job that gives its product the name of its material does not supply that material.
    """
    unsupplied = grouped(
        (book.lot.lot_no, book)
        for book in books
        if not (book.outputs or _is_received(book))
        and (book.ends or any(x.is_out for x in book.transfers))
    )
    for source in books:
        for book in unsupplied.get(source.lot.lot_no, ()):
            jobs = {end.job for end in book.ends}
            if _is_received(source) or any(x.job not in jobs for x in source.outputs):
                yield source.lot, book.lot


def _is_received(book: Book) -> bool:
    return any(x.is_in for x in book.transfers)
