export { serve, type ServeOptions, type Service } from "./serve.js";
export { backup } from "./store/backup.js";
