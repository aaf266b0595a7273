const trackHeights = { work: 26, other: 15 };
const axisHeight = 20;
const memberGap = 6;
const maxRows = 3;

/** In the order in which the digest numbers them. */
function emptyTracks() {
    const tracks = [
        { name: "Program waits", kind: "host", isFirst: true },
        { name: "Host work", kind: "host" },
    ];
    for (const [index, member] of data.members.entries()) {
        // Twins' names differ only at the end, which may not fit.
        tracks.push({ name: `${index} ${member.name}`, kind: "work", isFirst: true });
        for (const kind of ["upload", "download"]) tracks.push({ name: kind, kind, member });
    }
    return tracks.map((track) => ({ ...track, spans: [] }));
}

/** Gives operations that overlap rows of their own. Joined spans overlap only by rounding. */
function assignRows(track) {
    const ends = [-Infinity];
    for (const span of track.spans.filter(({ count }) => count === 1)) {
        const free = ends.findIndex((end) => end <= span.start + span.length / 10);
        span.row = free >= 0 ? free : Math.min(ends.length, maxRows - 1);
        ends[span.row] = span.start + span.length;
    }
    track.rows = ends.length;
}

function laidOutTracks() {
    const all = emptyTracks();
    for (const [
        track,
        label,
        start,
        length,
        amount,
        count = 1,
        busy = length,
        mixed,
    ] of data.spans) {
        all[track].spans.push({ label, start, length, amount, count, busy, mixed, row: 0 });
    }
    const tracks = all.filter((track) => track.spans.length > 0 || track.kind === "work");
    let top = axisHeight;
    for (const track of tracks) {
        assignRows(track);
        track.rowHeight = track.kind === "work" ? trackHeights.work : trackHeights.other;
        track.top = top + (track.isFirst ? memberGap : 0);
        track.height = track.rowHeight * track.rows;
        top = track.top + track.height;
    }
    return tracks;
}

function describeSpan(track, span) {
    const name = data.labels[span.label];
    const lines = [span.mixed ? `${name} and others` : name, (track.member ?? track).name];
    if (span.count > 1) lines.push(`${number(span.count)} operations within ${time(span.length)}`);
    lines.push(`${time(span.busy)}, from ${moment(span.start, 1)}`);
    if (track.member) {
        const rate = span.busy > 0 ? ` at ${bytes((span.amount / span.busy) * 1e6)}/s` : "";
        lines.push(bytes(span.amount) + rate);
    } else if (span.amount > 0 && !span.mixed) {
        const isKernel = kernelRanks.has(span.label) || !/^(fill|copy)\b/.test(name);
        lines.push(
            isKernel ? counted(span.amount, "work-group", "work-groups") : bytes(span.amount),
        );
    }
    return lines;
}

class Timeline {
    constructor(canvas) {
        this.canvas = canvas;
        this.pen = canvas.getContext("2d");
        this.tracks = laidOutTracks();
        this.height = this.tracks.at(-1).top + this.tracks.at(-1).height;
        canvas.style.height = `${this.height}px`;
        this.first = data.spans.reduce((least, span) => Math.min(least, span[2]), data.start);
        this.last = data.spans.reduce(
            (most, span) => Math.max(most, span[2] + span[3]),
            this.first + 1,
        );
        this.selection = null;
        this.listen();
        this.show(data.start, data.duration || this.last - this.first);
    }

    xOf(instant) {
        return this.gutter + ((instant - this.start) / this.length) * (this.width - this.gutter);
    }

    timeAt(x) {
        return this.start + ((x - this.gutter) / (this.width - this.gutter)) * this.length;
    }

    show(start, length) {
        this.length = clamp(length, 1, this.last - this.first);
        this.start = clamp(start, this.first, this.last - this.length);
        this.draw();
    }

    zoom(factor, centre = this.start + this.length / 2) {
        const length = clamp(this.length * factor, 1, this.last - this.first);
        this.show(centre - ((centre - this.start) * length) / this.length, length);
    }

    move(pixels) {
        this.show(this.timeAt(this.gutter + pixels), this.length);
    }

    listen() {
        const showAll = () => this.show(this.first, Infinity);
        const keys = {
            "+": () => this.zoom(0.5),
            "-": () => this.zoom(2),
            ArrowLeft: () => this.move(-80),
            ArrowRight: () => this.move(80),
        };
        byId("zoom-in").onclick = keys["+"];
        byId("zoom-out").onclick = keys["-"];
        byId("zoom-all").onclick = this.canvas.ondblclick = showAll;
        this.canvas.onkeydown = (event) => keys[event.key]?.();
        this.canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
        this.listenForSelection();
        withTip(this.canvas, (event) => this.describe(event.offsetX, event.offsetY));
        new ResizeObserver(() => this.draw()).observe(this.canvas);
        matchMedia("(prefers-color-scheme: dark)").onchange = () => this.draw();
    }

    /** A plain turn of the wheel is left to scroll the page. */
    onWheel(event) {
        if (event.ctrlKey || event.metaKey) {
            this.zoom(Math.exp(clamp(event.deltaY, -40, 40) / 100), this.timeAt(event.offsetX));
        } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            this.move(event.deltaX || event.deltaY);
        } else {
            return;
        }
        event.preventDefault();
    }

    listenForSelection() {
        const xIn = (event) => clamp(event.offsetX, this.gutter, this.width);
        this.canvas.onpointerdown = (event) => {
            if (event.button !== 0) return;
            this.selection = [xIn(event), xIn(event)];
            this.canvas.setPointerCapture(event.pointerId);
        };
        this.canvas.onpointermove = (event) => {
            if (!this.selection) return;
            this.selection[1] = xIn(event);
            this.draw();
        };
        this.canvas.onpointerup = this.canvas.onpointercancel = (event) => {
            if (!this.selection) return;
            const [left, right] = this.selection.sort((a, b) => a - b);
            this.selection = null;
            if (event.type === "pointercancel" || right - left < 5) return this.draw();
            this.show(this.timeAt(left), this.timeAt(right) - this.timeAt(left));
        };
    }

    describe(x, y) {
        if (this.selection) {
            return [
                time(Math.abs(this.timeAt(this.selection[1]) - this.timeAt(this.selection[0]))),
            ];
        }
        const track = this.tracks.find(({ top, height }) => y >= top && y < top + height);
        if (!track) return [];
        if (x < this.gutter) return [track.name];
        const row = Math.floor((y - track.top) / track.rowHeight);
        let nearest = null;
        let distance = 4;
        for (const span of track.spans) {
            const gap = Math.max(
                this.xOf(span.start) - x,
                x - this.xOf(span.start + span.length),
                0,
            );
            if (span.row === row && gap <= distance) [nearest, distance] = [span, gap];
        }
        return nearest ? describeSpan(track, nearest) : [];
    }

    draw() {
        const { canvas, pen } = this;
        const style = getComputedStyle(canvas);
        this.colour = (name) => style.getPropertyValue(`--${name}`);
        this.width = canvas.clientWidth;
        this.gutter = clamp(this.width / 5, 80, 190);
        canvas.width = Math.round(this.width * devicePixelRatio);
        canvas.height = Math.round(this.height * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11px ${style.fontFamily}`;
        pen.textBaseline = "middle";
        for (const track of this.tracks) this.drawBackground(track);
        this.drawAxis();
        for (const track of this.tracks) this.drawSpans(track);
        if (!this.selection) return;
        pen.fillStyle = "#5c9bee55";
        pen.fillRect(this.selection[0], 0, this.selection[1] - this.selection[0], this.height);
    }

    write(text, x, y, room, colour) {
        const letters = [...text].slice(0, room / 3);
        const shown = () => letters.join("") + (letters.join("") === text ? "" : "…");
        while (letters.length > 0 && this.pen.measureText(shown()).width > room) letters.pop();
        this.pen.fillStyle = colour;
        if (letters.length > 0) this.pen.fillText(shown(), x, y);
    }

    drawBackground(track) {
        this.pen.fillStyle = this.colour("stripe");
        this.pen.fillRect(this.gutter, track.top, this.width, track.height - 1);
        const indent = track.member ? 10 : 0;
        const colour = this.colour(track.kind === "work" ? "text" : "faint");
        this.write(
            track.name,
            indent,
            track.top + track.rowHeight / 2,
            this.gutter - indent - 6,
            colour,
        );
    }

    drawAxis() {
        const least = (this.length * 90) / Math.max(this.width - this.gutter, 1);
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
        const firstTick = Math.ceil(this.start / step);
        for (let index = 0; index <= this.length / step; ++index) {
            const tick = (firstTick + index) * step;
            const x = Math.round(this.xOf(tick));
            const text = moment(tick, step, this.start + this.length);
            this.pen.fillStyle = this.colour("rule");
            this.pen.fillRect(x, 4, 1, this.height);
            this.pen.fillStyle = this.colour("faint");
            if (x + 4 + this.pen.measureText(text).width < this.width)
                this.pen.fillText(text, x + 4, 10);
        }
    }

    drawSpans(track) {
        const plain = this.colour(track.member ? track.kind : "plain");
        for (const span of track.spans) {
            const left = Math.max(this.xOf(span.start), this.gutter);
            const width = Math.min(this.xOf(span.start + span.length), this.width) - left;
            if (width < 0) continue;
            const fullness =
                span.count > 1 && span.length > 0 ? clamp(span.busy / span.length, 0.15, 1) : 1;
            const height = (track.rowHeight - 3) * fullness;
            const bottom = track.top + (span.row + 1) * track.rowHeight - 2;
            const isKernel = track.kind === "work" && kernelRanks.has(span.label);
            this.pen.fillStyle = isKernel ? kernelColour(span.label) : plain;
            this.pen.fillRect(
                left,
                bottom - height,
                width > 4 ? width - 1 : Math.max(width, 0.3),
                height,
            );
            if (width < 36 || span.count > 1) continue;
            const text = track.member ? bytes(span.amount) : data.labels[span.label];
            this.write(text, left + 4, bottom - height / 2 + 0.5, width - 8, "#0c1014");
        }
    }
}
