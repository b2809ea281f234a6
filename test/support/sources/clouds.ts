import { Receiver } from '../receiver.js';
import { json } from './harness.js';
import { signerOf } from './signature.js';

const scalar = (value) => json({ status: 'success', data: { resultType: 'scalar', result: [1, String(value)] } });

function assumedRole() {
  const credentials = Object.entries({
    AccessKeyId: 'ASIAEXAMPLE',
    SecretAccessKey: 'aws-s3cret',
    SessionToken: 'session-s3cret',
    Expiration: new Date(Date.now() + 3_600_000).toISOString(),
  }).map(([name, value]) => `<${name}>${value}</${name}>`);
  const within = (name, xml) => `<AssumeRoleWithWebIdentity${name}>${xml}</AssumeRoleWithWebIdentity${name}>`;
  return [200, within('Response', within('Result', `<Credentials>${credentials.join('')}</Credentials>`))];
}

/**
 * One server that plays AWS's token service, Google's metadata server and several sources, and a sources file for it.
 * `env` is a controller's whole environment: the vendors' libraries find only this server in it, and no real credential.
 */
export async function mockClouds(supervisor) {
  const server = await Receiver.start();
  const mocks = { server, fluxValue: 0.375 };
  const routes = {
    sts: ({ body }) => (body.includes('WebIdentityToken=pod-s3cret') ? assumedRole() : [403]),
    computeMetadata: () =>
      json({ access_token: 'google-s3cret', expires_in: 3600 }, 200, { 'metadata-flavor': 'Google' }),
    amazon: (request) => (signerOf(request, 'aws-s3cret')?.id === 'ASIAEXAMPLE' ? scalar(0.125) : [403]),
    google: ({ headers }) => (headers.authorization === 'Bearer google-s3cret' ? scalar(0.25) : [401]),
    influx: () => [200, `#datatype,string,long,double\r\n,result,table,_value\r\n,_result,0,${mocks.fluxValue}\r\n`],
    echo: ({ headers }) => json({ status: 'error', error: `parse error: ${headers.authorization}` }, 400),
  };
  server.answer = (request) => routes[request.path.split('/')[1]](request);

  const token = { file: supervisor.write('pod-token', 'pod-s3cret') };
  const at = (path, fields) => ({ type: 'prometheus', url: `${server.url}/${path}`, ...fields });
  const sources = {
    amazon: at('amazon', { sigv4: { region: 'eu-west-1' } }),
    google: at('google', { google: {} }),
    influx: at('influx', { type: 'influxdb', organization: 'acme', token, delaySeconds: 0 }),
    echo: at('echo', { bearerToken: token }),
    broken: at('echo', { bearerToken: 'inline-s3cret' }),
    private: at('echo', { namespaces: ['billing'] }),
  };
  const env = {
    HOME: supervisor.path('empty-home'),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: `${server.url}/sts`,
    AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/sluice',
    AWS_WEB_IDENTITY_TOKEN_FILE: token.file,
    GCE_METADATA_HOST: server.url,
    METADATA_SERVER_DETECTION: 'assume-present',
  };
  return Object.assign(mocks, { env, sourcesFile: supervisor.write('sources.json', JSON.stringify(sources)) });
}
