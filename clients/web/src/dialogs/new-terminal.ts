import type { Agent } from "orca-daemon-client";
import { handheld } from "../app/layout.ts";
import type { Host } from "../state/host.ts";
import { launch, mayHaveStarted } from "../state/launch.ts";
import { NO_OFFERS, offersOf } from "../state/offers.ts";
import { randomId } from "../state/random-id.ts";
import { entryOf, type Workspace } from "../state/workspace.ts";
import { estimateViewport } from "../terminal/stage.ts";
import { button, field, linesBox, literal, options } from "../widgets/controls.ts";
import { showForm } from "../widgets/dialog.ts";
import { fill, h } from "../widgets/dom.ts";
import { problemLine, showProblem } from "../widgets/problem.ts";
import { toast } from "../widgets/toast.ts";
import { showAddProject } from "./settings-projects.ts";

export function showNewTerminal(workspace: Workspace): void {
  const hosts = workspace.hosts.filter((host) => host.canControl);
  const current = workspace.selected;
  const size = estimateViewport();
  let offers = NO_OFFERS;
  let created: string | undefined;
  // The same for a second try with the same answers, so a dropped connection cannot make two terminals.
  let clientMutationId = randomId();

  const environment = h("select", {}, ...options(hosts.map((host, index) => [String(index), host.name])));
  environment.selectedIndex = Math.max(0, current ? hosts.indexOf(current.host) : 0);
  const [project, shell, start] = [h("select"), h("select"), h("select")];
  const folder = literal(h("input"));
  const command = literal(linesBox({ autofocus: !handheld.matches, placeholder: "None: just a shell" }));
  const prompt = linesBox({ rows: 4, placeholder: "What should it do?" });
  const title = h("input", { maxLength: 1024, placeholder: "Set by the program" });
  const problem = problemLine();
  const addProject = button("Add…", () => showAddProject(host(), load));
  const newLines = handheld.matches ? undefined : "Shift+Enter starts a new line.";
  const fields = {
    environment: Object.assign(field("Environment", environment), { hidden: hosts.length < 2 }),
    project: h("div", { className: "inline" }, field("Project", project), addProject),
    folder: field("Folder", folder),
    shell: field("Shell", shell),
    start: field("Start", start),
    command: field("Command", command),
    prompt: field("Prompt", prompt, newLines),
    title: field("Title", title),
  };
  const host = () => hosts[environment.selectedIndex] as Host;

  const showChosen = () => {
    const chosen = offers.projects.find(({ name }) => name === project.value);
    folder.placeholder = chosen?.path ?? "Home folder";
    addProject.hidden = !host().isOwner;
    fields.shell.hidden = !offers.shells.length || chosen?.runtime.kind === "ssh";
    fields.start.hidden = !offers.agents.length;
    fields.command.hidden = !!start.value;
    fields.prompt.hidden = !start.value;
  };
  const showOffers = (wantedProject: string | null | undefined, wantedStart: string) => {
    const { projects, shells, agents } = offers;
    fill(project, ...options([["", "None"], ...projects.map(({ name }) => [name, name] as const)]));
    fill(shell, ...options([["", "Default"], ...shells.map((s) => [s.selectableAs ?? "", s.name] as const)]));
    fill(start, new Option("A shell", ""), ...agentOptions(agents));
    project.selectedIndex = projects.findIndex(({ name }) => name === wantedProject) + 1;
    if (agents.some(({ command }) => command === wantedStart)) start.value = wantedStart;
    showChosen();
  };
  let loading: Promise<void>;
  const load = (wantedProject?: string) => {
    const [asked, wantedStart] = [host(), start.value];
    offers = NO_OFFERS;
    showOffers(undefined, "");
    fill(problem);
    loading = offersOf(asked).then(
      (found) => {
        if (asked !== host()) return;
        offers = found;
        showOffers(wantedProject ?? (asked === current?.host ? current.terminal.project : null), wantedStart);
      },
      (error) => void (asked === host() && showProblem(problem, error)),
    );
  };
  environment.onchange = () => load();
  project.onchange = start.onchange = showChosen;
  load();

  const form = showForm({
    title: "New terminal",
    content: [...Object.values(fields), problem],
    action: "Create",
    async submit(cancelled) {
      await loading; // so that a quick Enter gets the same project as a slow one
      fill(problem);
      const [chosen, agent, text] = [host(), start.value, prompt.value];
      const params = {
        project: project.value || undefined,
        cwd: folder.value.trim() || undefined,
        shell: (!fields.shell.hidden && shell.value) || undefined,
        ...(agent ? { argv: [agent], hooks: true } : { command: command.value.trim() || undefined }),
        title: title.value.trim() || undefined,
        clientMutationId,
        ...size,
      };
      const { terminal, warnings } = await launch(chosen, params, cancelled).catch((error) => {
        if (cancelled.aborted && mayHaveStarted(error))
          toast("The connection dropped, so the terminal may have started.");
        throw error;
      });
      warnings.forEach(toast);
      created = terminal && entryOf(chosen, terminal).address;
      if (created && agent && text.trim()) workspace.firstPrompts.add(created, text);
    },
    done: () => workspace.open(created),
  });
  form.oninput = () => {
    clientMutationId = randomId();
  };
}

/** One that the daemon cannot find may still be on a login shell's path, or on a project's SSH host. */
function agentOptions(agents: Agent[]): HTMLElement[] {
  return ["Installed agents", "Not found by the daemon"].flatMap((label, index) => {
    const members = agents.filter(({ path }) => !path === !!index);
    const choices = options(members.map(({ command, name }) => [command, name]));
    return members.length ? [h("optgroup", { label }, ...choices)] : [];
  });
}
