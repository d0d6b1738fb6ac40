// Numbers and times as people read them.

const fixed = (digits, unit, scale = 1) => (value) => `${(value * scale).toFixed(digits)}${unit}`;

const prefixed = (unit) => (value) => {
  const prefixes = ["", "k", "M", "G", "T", "P"];
  const power = Math.min(Math.max(Math.floor(Math.log10(value) / 3), 0), prefixes.length - 1);
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(scaled < 10 && value > 0 ? 2 : 1)} ${prefixes[power]}${unit}`;
};

const FORMATS = {
  "": fixed(2, ""), count: fixed(0, ""), share: fixed(0, "%", 100), W: fixed(1, " W"),
  "°C": fixed(0, " °C"), Hz: fixed(2, " GHz", 1e-9), s: fixed(0, " ns", 1e9),
};

export const format = (value, unit) => (FORMATS[unit] ?? prefixed(unit))(value);

export const clockTime = (seconds) =>
  new Date(seconds * 1000).toLocaleTimeString([], { hourCycle: "h23" });

export const dateAndTime = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "long", hourCycle: "h23" });
