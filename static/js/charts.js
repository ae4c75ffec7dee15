// Draws each <canvas data-chart="ID"> from the JSON in the element with that id.

const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);
const tint = (series, ...points) => colour(series.colour) + (points.some((n) => series.few?.[n]) ? "40" : "");
const percent = (value) => `${Math.round(value * 100)}%`;

Chart.defaults.color = colour("muted");
Chart.defaults.font.family = colour("font");

// Dashed upright lines, such as where a policy version went live. A team may change its reviewers'
// files every week, so those changes get only a triangle under the axis, and words in the tooltip.
const marks = {
  id: "marks",
  afterDatasetsDraw({ ctx, chartArea, scales }, _, { list = [], edits = [] }) {
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = colour("muted");
    ctx.setLineDash([3, 3]);
    let taken = -Infinity;
    for (const { index, label } of list) {
      const x = scales.x.getPixelForValue(index);
      ctx.beginPath();
      ctx.moveTo(x, chartArea.top);
      ctx.lineTo(x, chartArea.bottom);
      ctx.stroke();
      // A label that would run into the one before it is left to the tooltip.
      const { width } = ctx.measureText(label);
      const left = Math.min(x + 4, chartArea.right - width);
      if (left < taken) continue;
      ctx.fillText(label, left, chartArea.top + 10);
      taken = left + width + 4;
    }
    ctx.fillStyle = colour("accent");
    const half = Math.min(5, Math.max(2, chartArea.width / scales.x.max / 2));
    for (const { index } of edits) {
      const [x, y] = [scales.x.getPixelForValue(index), chartArea.bottom + 2];
      ctx.beginPath();
      ctx.moveTo(x, y);
      ctx.lineTo(x - half, y + 7);
      ctx.lineTo(x + half, y + 7);
      ctx.fill();
    }
    ctx.restore();
  },
};

for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
  const chart = JSON.parse(document.getElementById(canvas.dataset.chart).textContent);
  const rates = { min: 0, max: 1, ticks: { callback: percent, stepSize: 0.25 } };
  const label = ({ dataset, raw, dataIndex }) =>
    `${dataset.label}: ${dataset.notes?.[dataIndex] ?? raw}`;
  const footer = ([{ dataIndex }]) =>
    [...(chart.marks ?? []), ...(chart.edits ?? [])]
      .filter(({ index }) => index === dataIndex)
      .flatMap((mark) => mark.notes ?? mark.label);
  new Chart(canvas, {
    data: {
      labels: chart.labels,
      datasets: chart.series.map((series) => ({
        ...series,
        backgroundColor: colour(series.colour),
        borderColor: colour(series.colour),
        borderWidth: series.type === "line" ? 2 : 0,
        pointRadius: 2,
        pointBorderWidth: 0,
        pointBackgroundColor: ({ dataIndex }) => tint(series, dataIndex),
        segment: { borderColor: ({ p0DataIndex, p1DataIndex }) => tint(series, p0DataIndex, p1DataIndex) },
        maxBarThickness: 28,
        clip: false,
        spanGaps: true,
      })),
    },
    plugins: [marks],
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: {
        legend: { align: "end", labels: { boxWidth: 10, boxHeight: 10 } },
        tooltip: { callbacks: { label, footer } },
        marks: { list: chart.marks, edits: chart.edits },
      },
      scales: {
        x: { grid: { display: false }, ticks: { maxRotation: 0, maxTicksLimit: 7, autoSkipPadding: 24, padding: chart.edits?.length ? 8 : 3 } },
        y: {
          grid: { color: colour("border") },
          border: { display: false },
          ...(chart.rates ? rates : { beginAtZero: true, ticks: { precision: 0 } }),
        },
      },
    },
  });
}
