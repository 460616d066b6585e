// Times, counts and names as the page writes them. Times are in UTC, as in labels.

export const day = (time) => time.slice(0, 10);

export const minute = (time) => `${day(time)} ${time.slice(11, 16)} UTC`;

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const spaced = (name) => name.replaceAll("_", " ");

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const clipped = (text, limit) => (text.length > limit ? `${text.slice(0, limit).trimEnd()}…` : text);

export const CLASSES = {
  human: "a person's own words",
  relayed: "a person's statement in an agent's words",
  tool: "what a tool or file showed",
  model: "a model's own conclusion",
};
