    for &kind in Kind::ALL {
        let finding = Finding { class: Some(name.into()), ..Finding::new(kind, name, "") };
        let expected = !rules.covering(&finding).is_empty() || kind.check() == Check::Pools;
        assert_eq!(!edited.covering(&finding).is_empty(), expected);
    }
});
