import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';

export interface Line {
  readonly label: string;
  /** The name of a CSS variable. */
  readonly colour: string;
  readonly dashed?: boolean;
}

interface ChartProps {
  label: string;
  lines: readonly Line[];
  data: uPlot.AlignedData;
}

const HEIGHT = 160;
const SHORTEST_SPAN = 30;
const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** Read at each draw, so that the chart follows a change between light and dark. */
const themed =
  (name: string, alpha = '') =>
  (): string =>
    getComputedStyle(document.body).getPropertyValue(name).trim() + alpha;

export function Chart({ label, lines, data }: ChartProps): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);

  useLayoutEffect(() => {
    const element = frame.current!;
    const chart = (plot.current = new uPlot(optionsFor(lines, element.clientWidth), data, element));
    const observer = new ResizeObserver(() => chart.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [lines]);

  useLayoutEffect(() => plot.current?.setData(data), [data]);

  return <div ref={frame} class="chart" role="group" aria-label={label} />;
}

function optionsFor(lines: readonly Line[], width: number): uPlot.Options {
  const axis = { stroke: themed('--muted'), font: '11px system-ui, sans-serif', ticks: { show: false } };
  return {
    width,
    height: HEIGHT,
    padding: [8, 24, 0, 0],
    legend: { markers: { stroke: (_, series) => `var(${lines[series - 1]?.colour})` } },
    cursor: { y: false, drag: { x: false, y: false } },
    scales: {
      x: { range: (_, min, max) => [Math.min(min, max - SHORTEST_SPAN), max] },
      y: { range: (_, _min, max) => [0, Math.max(max * 1.15, 2)] },
    },
    axes: [
      {
        ...axis,
        size: 24,
        space: 100,
        grid: { show: false },
        values: (_, at) => at.map((each) => clock.format(each * 1000)),
      },
      {
        ...axis,
        size: 40,
        incrs: WHOLE_STEPS,
        grid: { stroke: themed('--line'), width: 1 },
        values: (_, at) => at.map((each) => compact.format(each)),
      },
    ],
    series: [
      {},
      ...lines.map(({ label, colour, dashed }, index): uPlot.Series => ({
        label,
        width: dashed ? 1 : 2,
        stroke: themed(colour),
        ...(dashed && { dash: [5, 5] }),
        ...(index === 0 && { fill: themed(colour, '22') }),
        points: { show: false },
        // Away from the pointer, the legend gives the latest value.
        value: (chart, value, series, pointed) =>
          compact.format((pointed === null ? chart.data[series]?.at(-1) : value) ?? 0),
      })),
    ],
  };
}
