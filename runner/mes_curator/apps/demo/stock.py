"""The simulated plant's stock: lots are received or made, used oldest first, and shipped."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from mes_curator.apps.demo import catalog
from mes_curator.apps.demo.mes import Mes, Row

DAYS_UNTIL_SHIPPED = 2


class Stock:
    def __init__(self, mes: Mes) -> None:
        self._mes = mes
        self._lots: dict[str, list[Row]] = defaultdict(list)

    def on_hand(self, item_id: str) -> float:
        return sum((lot["qty_left"] for lot in self._lots[item_id]), 0.0)

    def new_lot_no(self) -> str:
        return f"L{self._mes.next_id('lot'):05}"

    def put(self, item_id: str, lot_no: str, qty: float, store: int, source: int | None) -> None:
        lot = self._mes.insert(
            "item_inv",
            ent_id=store,
            item_id=item_id,
            lot_no=lot_no,
            grade_cd=catalog.GRADE_GOOD,
            status_cd=catalog.RELEASED,
            qty_left=qty,
            date_in_utc=self._mes.now,
        )
        self._lots[item_id].append(lot)
        self._transfer(lot, source, store)

    def take(self, item_id: str, qty: float) -> Iterator[tuple[str, float]]:
        """Use up a quantity, and yield how much came from which lot."""
        while qty > 0:
            lot = self._lots[item_id][0]
            taken = min(qty, lot["qty_left"])
            qty = round(qty - taken, 2)
            self._mes.update("item_inv", lot, qty_left=round(lot["qty_left"] - taken, 2))
            if not lot["qty_left"]:
                self._remove(lot, "Stock used up")
            yield lot["lot_no"], taken

    def receive_and_ship(self) -> None:
        for item_id, (*_, delivery) in catalog.MATERIALS.items():
            if self.on_hand(item_id) < delivery / 2:
                self.put(item_id, self.new_lot_no(), delivery, catalog.RAW_STORE, None)
        made_by = self._mes.now - timedelta(days=DAYS_UNTIL_SHIPPED)
        for lot in self._mes.rows("item_inv"):
            if lot["ent_id"] == catalog.FINISHED_STORE and lot["date_in_utc"] < made_by:
                self._transfer(lot, catalog.FINISHED_STORE, None)
                self._remove(lot, "Stock shipped")

    def _remove(self, lot: Row, why: str) -> None:
        self._lots[lot["item_id"]].remove(lot)
        self._mes.delete("item_inv", lot, why)

    def _transfer(self, lot: Row, source: int | None, destination: int | None) -> None:
        self._mes.insert(
            "item_transfer",
            item_id=lot["item_id"],
            lot_no=lot["lot_no"],
            from_ent_id=source,
            to_ent_id=destination,
            qty_txd=lot["qty_left"],
            transfer_time_utc=self._mes.now,
        )
