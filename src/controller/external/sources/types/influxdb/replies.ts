import { Replies, SYNTAX, TIMED_OUT } from '../../replies.js';

export const replies = new Replies('InfluxDB', [
  [/error parsing query|compilation failed|"loc \d/, SYNTAX],
  [/undefined (function|identifier)/, 'the query uses an unknown function or name'],
  [/type error|failed to evaluate/, 'the query uses a value or an argument of the wrong type'],
  [/database not found|no database/, 'it has no such database'],
  [/retention policy not found/, 'it has no such retention policy'],
  [/could not find bucket/, 'it has no such bucket'],
  [/organization name/, 'it has no such organization'],
  [/limit exceeded|allocation limit/, 'the query would load too much'],
  [/timeout/, TIMED_OUT],
]);
