// Lets NanoClaw's type check resolve the import of ./turnwatch/index.js.
export {};
