/** Files are not fetched from chat platforms. The model is told, so that it does not guess at one. */
export const noteAttachment = (text: string, hasAttachment: boolean): string =>
  hasAttachment
    ? `${text}\n[An attachment was left out: only text comes through here.]`.trim()
    : text;
