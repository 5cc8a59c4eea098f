from orca_daemon.terminals.input.ledger import KEPT, Ledger, mutation_of
from orca_daemon.terminals.storage.memory import Memory, Slot


def test_one_devices_typing_pushes_out_only_its_own_ids():
    ledger, script = Ledger(Memory(), Slot.SENDS, int), mutation_of("script", "once")
    keys = [mutation_of("browser", str(number)) for number in range(2 * KEPT)]
    for mutation in (script, *keys):
        ledger.add(mutation, 1)
    assert [mutation for mutation, _ in ledger.entries] == [script, *keys[1 - KEPT :]]
