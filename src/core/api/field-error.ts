export interface FieldError {
  field: string;
  cause: string;
}

export function describeErrors(errors: FieldError[]): string {
  return errors.map(({ field, cause }) => `${field}: ${cause}`).join('; ');
}
