"""Every screen around the terminals passes axe, in both themes and at both sizes."""

import pytest
from playwright.sync_api import expect

from tests.support.pane import AXE

# The colours that a program draws in are not ours.
CHECK = """async () => {
    const { violations } = await axe.run({ exclude: ['.xterm-rows'] }, { preload: false });
    return violations.flatMap(({ nodes }) => nodes.map((node) => `${node.html} ${node.failureSummary}`));
}"""


@pytest.mark.timeout(300)
def test_axe_finds_nothing(desktop, pair_phone, visit, daemon, create, agent, far):
    daemon.call("project.add", name="site", path=str(daemon.user_home))
    daemon.call("environment.add", name="box", pairingCode=far.call("pairing.create", scope="view")["code"])
    create("shell", project="site")
    create("broken", command="exit 1", exitWithCommand=True)
    agent("asks", "Clean")
    agent("wrote", "Write")
    page, faults = desktop.page, set()

    def check(app=desktop):
        if not app.page.evaluate("!!window.axe"):
            app.page.evaluate(f"() => {{ {AXE.read_text()} }}")
        for scheme in ("dark", "light"):
            app.page.emulate_media(color_scheme=scheme)
            expect(app.page.locator("html.light")).to_have_count(int(scheme == "light"))
            faults.update(app.page.evaluate(CHECK))

    def check_dialog(showing, app=desktop):
        expect(app.dialog).to_contain_text(showing)
        check(app)
        app.page.keyboard.press("Escape")

    phone = pair_phone()
    expect(phone.item("wrote")).to_contain_text("Done: Write")
    check(phone)
    phone.item("asks").tap()
    check_dialog("thinking", phone)

    desktop.open("shell").page.keyboard.press("Control+Shift+D")
    check()
    desktop.item("wrote").click()
    check_dialog("Done: Write")
    page.keyboard.press("Control+Shift+G")
    page.keyboard.type("thinking")
    check_dialog("2 lines")
    page.keyboard.press("Control+Shift+Enter")
    check_dialog("site")
    desktop.settings("Devices")
    desktop.button("Show pairing code").click()
    check_dialog("Scan this")
    tabs = {"Terminal": "bash", "Projects": "site", "Environments": "box", "Display": "Theme"}
    for tab, showing in (tabs | {"Notifications": "Push", "Shortcuts": "Split"}).items():
        desktop.settings(tab)
        check_dialog(showing)
    stranger = visit(f"{daemon.url}/#code=wrong")
    expect(stranger.alert("code")).to_be_visible()
    check(stranger)
    assert not faults, "\n".join(faults)
