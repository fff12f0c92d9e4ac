// Stands in for the browser. The suite's login page redirects at once, so following redirects is all that it takes.
await fetch(process.argv[2])
