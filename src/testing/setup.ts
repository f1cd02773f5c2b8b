import fc from "fast-check";

fc.configureGlobal({ seed: 20240101, numRuns: 60 });
