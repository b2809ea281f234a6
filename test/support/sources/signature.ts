import { createHash, createHmac } from 'node:crypto';
import { parametersOf } from './harness.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const encode = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (each) => `%${each.charCodeAt(0).toString(16).toUpperCase()}`);

/**
 * Checks a POST's Signature Version 4 as the specification has it, with no code of the signer's. Gives its key's id,
 * region and service, or nothing if the signature is wrong.
 */
export function signerOf(request, secret) {
  const { path, headers, body } = request;
  const [, id, scope = '', signed = '', signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/.exec(headers.authorization) ??
    [];
  const names = signed.split(';');
  const parameters = [...parametersOf(request)].map((pair) => pair.map(encode).join('='));
  const canonical = [
    'POST',
    path.split('?')[0].split('/').map(encode).join('/'),
    parameters.sort().join('&'),
    names.map((name) => `${name}:${headers[name]}\n`).join(''),
    signed,
    sha256(body),
  ];
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha256(canonical.join('\n'))].join('\n');
  const expected = [...scope.split('/'), text].reduce(
    (key, part) => createHmac('sha256', key).update(part).digest(),
    Buffer.from(`AWS4${secret}`),
  );
  const required = Object.keys(headers).filter((name) => name === 'host' || name.startsWith('x-amz-'));
  const [, region, service] = scope.split('/');
  const isRight = expected.toString('hex') === signature && required.every((name) => names.includes(name));
  return isRight ? { id, region, service } : undefined;
}
