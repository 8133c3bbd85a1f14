// Loaded into a gateway process, whose clock then runs on from the time in CLOCK_STARTS_AT.
const { now } = Date;
const offset = Date.parse(process.env.CLOCK_STARTS_AT) - now();

Date.now = () => now() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});
