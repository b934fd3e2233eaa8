/** Tells two builds of one version apart. In dist/, scripts/build.mjs puts a digest of all the built files here. */
export const BUILD: string = 'source';
