const meanReal = (step) => step.time / step.launches;
const meanPredicted = (step) => (step.predictions > 0 ? step.predicted / step.predictions : null);

function describeStep(kernel, step) {
    const lines = [
        data.labels[kernel.label],
        `${counted(step.launches, "launch", "launches")} from ${moment(step.start, 1)}`,
        `${time(meanReal(step))}${step.launches > 1 ? " each" : ""}`,
    ];
    if (step.predictions > 0) lines[2] += `, predicted ${time(meanPredicted(step))}`;
    const shares = step.shares.flatMap((share, index) =>
        share > 0
            ? [[swatch(memberColour(index)), `${percent(share, 1)} ${data.members[index].name}`]]
            : [],
    );
    return [...lines, ...shares.slice(0, 12)];
}

/** Each step is one unit wide. The shares fill the top of the chart, and the times the bottom. */
function sharesChart(kernel) {
    const { steps } = kernel;
    const [sharesHeight, timesHeight, height] = [52, 26, 84];
    const tops = steps.map(() => 0);
    const bands = data.members.map((_, member) => {
        const boxes = steps.map((step, x) => {
            const [top, size] = [tops[x], step.shares[member] * sharesHeight];
            tops[x] += size;
            return size > 0 ? `M${x} ${top}h1v${size}h-1z` : "";
        });
        return svg("path", {
            d: boxes.join(""),
            fill: memberColour(member),
            "shape-rendering": "crispEdges",
        });
    });
    const longest = Math.max(...steps.map(meanReal), ...steps.map(meanPredicted)) || 1;
    const line = (name, mean) => {
        const pieces = steps.map((step, x) => {
            if (mean(step) === null) return "";
            const joins = x > 0 && mean(steps[x - 1]) !== null;
            return `${joins ? "L" : "M"}${x} ${height - 1 - (timesHeight * mean(step)) / longest}h1`;
        });
        return svg("path", { d: pieces.join(""), class: name });
    };
    const targets = steps.map((step, x) =>
        withTip(svg("rect", { x, width: 1, height, class: "step" }), () =>
            describeStep(kernel, step),
        ),
    );
    return svg(
        "svg",
        { viewBox: `0 0 ${steps.length} ${height}`, preserveAspectRatio: "none" },
        svg("rect", { y: sharesHeight, width: steps.length, height, fill: "var(--stripe)" }),
        bands,
        line("real", meanReal),
        line("predicted", meanPredicted),
        targets,
    );
}

function sharesCard(kernel) {
    const { total, steps } = kernel;
    const precision = Math.max((steps.at(-1).start - total.start) / 10, 1);
    const ends = [steps[0], steps.at(-1)].map(({ start }) =>
        html("span", {}, moment(start, precision)),
    );
    return html(
        "div",
        {},
        html("h3", { class: "clipped" }, kernelName(kernel)),
        note(`${number(total.split)} of ${number(total.launches)} split, ${time(total.time)}`),
        sharesChart(kernel),
        html("div", { class: "ends" }, ends.slice(0, steps.length)),
    );
}

/** Both axes are logarithmic, and a point on the diagonal was predicted exactly. */
function predictionChart(points) {
    const [left, right, top, bottom] = [50, 450, 8, 238];
    const exponent = (total, step) => Math.log10(Math.max(total / step.predictions, 0.1));
    const exponents = points.flatMap(({ step }) => [
        exponent(step.real, step),
        exponent(step.predicted, step),
    ]);
    const low = Math.floor(Math.min(...exponents));
    const high = Math.max(Math.ceil(Math.max(...exponents)), low + 1);
    const x = (value) => left + ((value - low) / (high - low)) * (right - left);
    const y = (value) => bottom - ((value - low) / (high - low)) * (bottom - top);
    const marks = [];
    for (let tick = low; tick <= high; tick += Math.ceil((high - low) / 7)) {
        marks.push(
            svg("path", {
                d: `M${x(tick)} ${top}V${bottom}M${left} ${y(tick)}H${right}`,
                class: "grid",
            }),
            svg("text", { x: x(tick), y: bottom + 18, "text-anchor": "middle" }, time(10 ** tick)),
            svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, time(10 ** tick)),
        );
    }
    const dots = points.map(({ kernel, step }) => {
        const place = { cx: x(exponent(step.predicted, step)), cy: y(exponent(step.real, step)) };
        const look = {
            r: 3.5,
            fill: kernelColour(kernel.label),
            stroke: "#0006",
            "stroke-width": 0.5,
        };
        return withTip(svg("circle", { ...place, ...look }), () => describeStep(kernel, step));
    });
    return svg(
        "svg",
        { viewBox: `0 0 ${right + 24} ${bottom + 22}` },
        marks,
        svg("path", { d: `M${left} ${bottom}L${right} ${top}`, stroke: "var(--faint)" }),
        svg("text", { x: left + 6, y: top + 14 }, "↑ real"),
        svg("text", { x: right - 6, y: bottom - 6, "text-anchor": "end" }, "predicted →"),
        dots,
    );
}
