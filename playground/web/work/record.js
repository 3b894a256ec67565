// A piece of work is a `source`, and a map of the `values` of its controls. A record is one as plain data, for JSON.

export const toRecord = ({ source, values }) => ({ source, values: Object.fromEntries(values) });

/** The work in a record, which anyone may have written. It gives null if there is none, and drops a value that is wrong. */
export function fromRecord(record) {
  if (typeof record?.source !== "string") return null;
  const isNumbers = ([, numbers]) => Array.isArray(numbers) && numbers.every(Number.isFinite);
  // The editor ends every line with LF, and a source that it changed would seem to have been edited.
  const source = record.source.replaceAll(/\r\n?/g, "\n");
  return { source, values: new Map(Object.entries(record.values ?? {}).filter(isNumbers)) };
}
