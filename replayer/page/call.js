(text) => window.__wellworn ? window.__wellworn.call(text) : {unscripted: true}
