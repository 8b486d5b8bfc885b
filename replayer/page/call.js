([name, argument]) => window.__wellworn ? window.__wellworn[name](argument) : {unscripted: true}
