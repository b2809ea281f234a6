import winston from 'winston';

export type Logger = winston.Logger;

const { combine, json, printf, timestamp } = winston.format;

const terminalFormat = printf(({ timestamp: time, level, message, ...fields }) => {
  const pairs = Object.entries(fields).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}=${JSON.stringify(value)}`,
  );
  // Messages quote users' text, which must not be able to start a line or steer the terminal.
  return [String(time), level.padEnd(5), String(message), ...pairs].join(' ').replace(/\p{Cc}/gu, ' ');
});

export function createLogger(level: string): Logger {
  return winston.createLogger({
    level,
    format: combine(timestamp(), process.stdout.isTTY ? terminalFormat : json()),
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- winston types the class as an interface
    transports: [new winston.transports.Console()],
  });
}
