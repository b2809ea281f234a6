const MAX_LISTED = 20;
const MAX_TEXT_LENGTH = 500;

export interface FieldError {
  field: string;
  cause: string;
}

function cut(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}…` : text;
}

/** The first few, and none at great length: an object can have thousands, and they go into status and replies. */
export function listedErrors(errors: FieldError[]): FieldError[] {
  return errors.slice(0, MAX_LISTED).map(({ field, cause }) => ({ field: cut(field), cause: cut(cause) }));
}

export function describeErrors(errors: FieldError[]): string {
  const listed = listedErrors(errors).map(({ field, cause }) => `${field}: ${cause}`);
  return [...listed, ...(errors.length > MAX_LISTED ? [`and ${errors.length - MAX_LISTED} more`] : [])].join('; ');
}
