function table(titles, rows, whenEmpty) {
    if (rows.length === 0) return note(whenEmpty);
    const line = (tag, cells) =>
        html(
            "tr",
            {},
            cells.map((cell) => html(tag, {}, cell)),
        );
    const body = html(
        "tbody",
        {},
        rows.map((cells) => line("td", cells)),
    );
    return html(
        "div",
        { class: "scrolls" },
        html("table", {}, html("thead", {}, line("th", titles)), body),
    );
}

/** Takes pairs of a colour and a fraction of the bar's length. */
function bar(parts) {
    const piece = ([colour, part]) =>
        html("span", { style: `background:${colour};width:${100 * part || 0}%` });
    return html("div", { class: "bar" }, parts.filter(([, part]) => part > 0).map(piece));
}

function showHeading() {
    const { launches, members } = data;
    document.title = byId("title").textContent = `${data.program} under ${data.policy}`;
    const busiest = Math.max(...members.map(({ working }) => working));
    const figures = {
        "First to last operation": time(data.duration),
        "Launches split": `${number(launches.split)} of ${number(launches.launches)}`,
        Balance: percent(sum(members.map(({ working }) => working)), busiest * members.length),
        Idle: percent(sum(members.map(({ idle }) => idle)), data.duration * members.length),
        Moved: bytes(sum(members.map((member) => member.uploads.bytes + member.downloads.bytes))),
        Mispredicted: percent(launches.error, launches.real),
    };
    for (const [name, value] of Object.entries(figures)) {
        byId("figures").append(html("div", {}, html("dt", {}, name), html("dd", {}, value)));
    }
    const warn = (text) => byId("warnings").append(html("p", { class: "warning" }, text));
    if (data.truncated) warn("The trace is truncated, so this is only a part of the run.");
    if (data.failed > 0) warn(`${counted(data.failed, "command", "commands")} failed.`);
}

function showMembers() {
    const nameOf = (member) => member.name + (member.lead ? " (lead)" : "");
    const times = data.members.map((member) => [
        nameOf(member),
        bar([
            ["var(--accent)", member.working / data.duration],
            ["var(--plain)", member.transferring / data.duration],
        ]),
        ...[member.working, member.transferring, member.idle].map((part) =>
            percent(part, data.duration),
        ),
    ]);
    const titles = [
        [swatch("var(--accent)"), "working"],
        [swatch("var(--plain)"), "transfers"],
        "idle",
    ];
    byId("idle").append(table(["member", "", ...titles], times));

    const movedBy = ({ uploads, downloads }) => uploads.bytes + downloads.bytes;
    const most = Math.max(...data.members.map(movedBy));
    const traffic = data.members.filter(movedBy).map((member) => {
        const { uploads, downloads } = member;
        const busy = uploads.time + downloads.time;
        return [
            member.name,
            bar([
                ["var(--upload)", uploads.bytes / most],
                ["var(--download)", downloads.bytes / most],
            ]),
            bytes(uploads.bytes),
            bytes(downloads.bytes),
            busy > 0 ? `${bytes((movedBy(member) / busy) * 1e6)}/s` : "–",
        ];
    });
    const ways = [
        [swatch("var(--upload)"), "up"],
        [swatch("var(--download)"), "down"],
    ];
    byId("traffic").append(
        table(["member", "", ...ways, "rate"], traffic, "Nothing crossed a link."),
    );
}

function showShares() {
    const key = data.members.map(({ name }, index) =>
        html("span", {}, swatch(memberColour(index)), name),
    );
    byId("member-key").append(html("div", { class: "key" }, key));
    const charted = data.kernels.filter(({ steps }) => steps.length > 0);
    byId("shares").append(...charted.map(sharesCard));
    if (charted.length < data.kernels.length) {
        byId("shares").after(note(`These are the ${charted.length} kernels that took longest.`));
    }
}

function showPredictions() {
    const points = data.kernels.flatMap((kernel) =>
        kernel.steps.filter((step) => step.predictions > 0).map((step) => ({ kernel, step })),
    );
    const { predictions, launches } = data.launches;
    const text = `The policy predicted ${number(predictions)} of ${counted(launches, "launch", "launches")}.`;
    if (points.length === 0) return byId("predictions").append(note(text));
    byId("predictions").append(
        predictionChart(points),
        note(`${text} Those above the diagonal took longer.`),
    );
}

function showReasons() {
    const rows = data.kernels
        .flatMap((kernel) => kernel.reasons.map((reason) => ({ kernel, ...reason })))
        .sort((a, b) => b.time - a.time)
        .map((row) => [
            [...kernelName(row.kernel), html("div", { class: "note" }, row.text)],
            number(row.count),
            time(row.time),
        ]);
    byId("reasons").append(
        table(["kernel and reason", "launches", "time"], rows, "No launch ran whole."),
    );
}

function showTotals() {
    const kernels = data.kernels.map((kernel) => {
        const { total } = kernel;
        return [
            kernelName(kernel),
            number(total.launches),
            number(total.split),
            time(total.time),
            time(meanReal(total)),
            percent(total.error, total.real),
            bar(total.shares.map((share, index) => [memberColour(index), share])),
        ];
    });
    const titles = ["kernel", "launches", "split", "time", "each", "mispredicted", "shares"];
    byId("kernels").append(table(titles, kernels, "Nothing was launched."));
    const host = data.host.map((work) => [work.text, number(work.count), time(work.time)]);
    byId("host").append(table(["kind", "times", "time"], host, "There was none."));
}

showHeading();
showMembers();
showShares();
showPredictions();
showReasons();
showTotals();
new Timeline(byId("timeline"));
if (data.grain > 0) {
    byId("grain").append(
        `Operations under ${time(data.grain)} are joined, and a bar's height shows how full it is.`,
    );
}
