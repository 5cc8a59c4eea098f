"""Several terminals at once on the desktop."""

import pytest
from playwright.sync_api import expect


def test_a_grid_is_made_by_keyboard_resized_and_kept(desktop, daemon, create, size_of):
    names = ("one", "two", "three")
    for name in names:
        create(name, cols=20, rows=5)
    page, keyboard = desktop.open("one").page, desktop.page.keyboard

    def boxes():
        return [desktop.tile(name).bounding_box() for name in names]

    def types_into(name):
        expect(desktop.tile(name).get_by_label("Terminal input")).to_be_focused()

    desktop.until(lambda: size_of("one") != (20, 5))
    whole = size_of("one")
    for shortcut, name in (("D", "two"), ("B", "three")):
        keyboard.press(f"Control+Shift+{shortcut}")
        desktop.enter(name)
        types_into(name)
    one, two, three = boxes()
    assert one["x"] + one["width"] == pytest.approx(two["x"], abs=1) == three["x"]
    assert two["y"] + two["height"] == pytest.approx(three["y"], abs=1)
    desktop.until(lambda: size_of("one")[0] < whole[0] * 0.6 and 5 < size_of("three")[1] < whole[1] * 0.6)

    keyboard.press("Control+Shift+ArrowRight")
    desktop.enter("echo left-$((1+1))")
    expect(desktop.tile("one")).to_contain_text("left-2")
    keyboard.press("Control+Shift+ArrowLeft")
    types_into("three")
    desktop.row("two").click()
    types_into("two")

    half = size_of("two")[0]
    page.mouse.move(two["x"], 200)
    page.mouse.down()
    page.mouse.move(two["x"] - 150, 200, steps=3)
    page.mouse.up()
    page.locator("[role=separator][aria-orientation=horizontal]").press("ArrowDown")
    resized = boxes()
    assert resized[1]["width"] == pytest.approx(two["width"] + 150, abs=1)
    assert resized[1]["height"] == pytest.approx(two["height"] + 32, abs=1)
    desktop.until(lambda: size_of("two")[0] > half)

    desktop.reload()
    types_into("two")
    assert boxes() == resized
    page.set_viewport_size({"width": 500, "height": 800})
    expect(page.locator(".tile")).to_have_count(1)
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(page.locator(".tile")).to_have_count(3)
    assert boxes() == resized

    # Keys that were meant for a terminal must not run in its neighbour.
    daemon.call("terminal.close", terminal="two")
    expect(page.locator(".tile")).to_have_count(2)
    expect(page.locator(".xterm-helper-textarea:focus")).to_have_count(0)
    desktop.tile("three").click()
    keyboard.press("Control+Shift+Backspace")
    types_into("one")
    desktop.until(lambda: size_of("one")[0] == whole[0])
    desktop.row("three").click(modifiers=["Alt"])
    types_into("three")
    expect(page.locator(".tile")).to_have_count(2)
