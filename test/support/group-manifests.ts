/** Puts the sample's Rollout into a group, beside a copy of every manifest for each further member. */
export function addMembers(manifests, group, names) {
  manifests.rollout.metadata.labels = { 'sluice.dev/group': group };
  const text = JSON.stringify(manifests);
  for (const name of names) {
    const copies = JSON.parse(text.replaceAll('"web"', `"${name}"`));
    copies.route.spec.hostnames = copies.route.spec.hostnames.map((host) => `${name}.${host}`);
    for (const [which, copy] of Object.entries(copies)) manifests[`${name}/${which}`] = copy;
  }
}

/** One member's manifest of a kind, such as `deployment`. */
export function manifestOf(manifests, name, which) {
  return manifests[name === 'web' ? which : `${name}/${which}`];
}
