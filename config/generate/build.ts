import { resolve } from 'node:path';
import { bundleController, bundleImage } from './bundle.js';

// With a directory, writes the image's contents there. With none, finishes what tsc has written to dist.
const [imageDirectory] = process.argv.slice(2);
await (imageDirectory ? bundleImage(resolve(imageDirectory)) : bundleController());
