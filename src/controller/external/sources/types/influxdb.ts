import * as z from 'zod';
import { authorizerOf, checkServer, serverFields, tokenAuthorizer } from '../auth/authorizers.js';
import { Connection } from '../connection.js';
import { credentialSchema } from '../credential.js';
import { paceFields, thresholdClient } from '../source-type.js';
import { askFlux, FLUX } from './influxdb/flux.js';
import { askInfluxQl, INFLUXQL } from './influxdb/influxql.js';
import { replies } from './influxdb/replies.js';

export const influxdb = z
  .strictObject({
    ...paceFields({ delaySeconds: 30, maxConcurrentQueries: 8 }),
    ...serverFields,
    token: credentialSchema.transform((token) => tokenAuthorizer('token', 'Token', token)).optional(),
    database: z.string().min(1).optional(),
    organization: z.string().min(1).optional(),
  })
  .superRefine(checkServer)
  .refine(
    (each) => !each.database !== !each.organization,
    'needs either database, for InfluxQL, or organization, for Flux',
  )
  .transform((settings) => {
    const { database, organization = '' } = settings;
    const connection = new Connection(replies.vendor, settings, authorizerOf(settings));
    return database
      ? thresholdClient(settings, INFLUXQL, askInfluxQl.bind(undefined, connection, database))
      : thresholdClient(settings, FLUX, askFlux.bind(undefined, connection, organization));
  });
